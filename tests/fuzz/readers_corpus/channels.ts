# note
@problemName P
@univariate false
@dimensions 2
@equalLength true
@seriesLength 3
@classLabel true a b:c
@data
1,2.5,?:4,5e-1,NaN:a
-1,2,3:4,5,6:b:c
