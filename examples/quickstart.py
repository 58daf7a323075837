import shapejit

X_train, y_train = shapejit.generate_cbf(60, random_state=0)  # or shapejit.load_dataset(path)
X_test, y_test = shapejit.generate_cbf(300, random_state=1)

model = shapejit.RDSTClassifier(n_jobs=-1, random_state=0).fit(X_train, y_train)
print("accuracy:", model.score(X_test, y_test))

for part in model.explain(X_test[0], top=3).contributions:
    print(f"shapelet {part.shapelet} matches at {part.position} and adds {part.score:+.4f}")

model.save("cbf.model")  # for shapejit.load, `shapejit predict` and the C++ API
