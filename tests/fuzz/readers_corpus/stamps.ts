@timeStamps true
@targetLabel true
@data
(2007-01-01 00:00:00,1.5),(1,2):0.5
(0,-1),(1,7):2
