import numpy as np
import pytest
from numpy.testing import assert_array_equal

from shapejit import generate_cbf, load_dataset


@pytest.fixture
def load(tmp_path):
    def load_text(text, **settings):
        (tmp_path / "dätä").write_text(text)
        return load_dataset(tmp_path / "dätä", **settings)

    return load_text


def test_channels_and_labels(load):
    X, y = load("@classLabel true Up down\n@data\n1,2,3:4,5,6:Up\n7,8,9:1,2,3:down\n")
    assert_array_equal(X, [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [1, 2, 3]]])
    assert X.dtype == np.float64
    assert y.tolist() == ["Up", "down"]


def test_unequal_lengths_are_a_list(load):
    X, _ = load("@classLabel true a b\n@data\n1,2,3:4,5,6:a\n7,8:1,2:b\n")
    assert [x.tolist() for x in X] == [[[1, 2, 3], [4, 5, 6]], [[7, 8], [1, 2]]]


def test_targets_are_numbers(load):
    assert load("@targetLabel true\n@data\n1,2:0.5\n3,4:-2\n")[1].tolist() == [0.5, -2]


def test_one_number_is_one_class(load):
    assert load("1\t5\t6\n1.0\t7\t8\n2\t9\t9\n")[1].tolist() == ["1", "1", "2"]


@pytest.mark.parametrize("column", ["kind", "last", 3, np.int64(3)])
def test_label_column(load, column):
    X, y = load("t0,t1,kind\n1,2,a\n3,4,b\n", label_column=column)
    assert (X.tolist(), y.tolist()) == ([[[1, 2]], [[3, 4]]], ["a", "b"])


def test_what_is_not_recognized_can_be_stated(load):
    X, y = load(
        "0\t1\t2\t3\na\t77\t1,500\t2,250\n", header=True, ignore_columns=[2], decimal="comma"
    )
    assert (X.tolist(), y.tolist()) == ([[[1.5, 2.25]]], ["a"])
    with pytest.raises(ValueError, match='use decimal="comma" or decimal="point"'):
        load("a\t1,500\t2,250\n")


def test_no_labels(load):
    X, y = load("1,2,3\n4,5,6\n", label_column="none")
    assert (X.shape, y) == ((2, 1, 3), None)


def test_missing_values(load):
    text = "@classLabel true a\n@data\n1,?,3:a\n"
    assert load(text, missing="interpolate")[0].tolist() == [[[1, 2, 3]]]
    with pytest.raises(ValueError, match=r"dätä.*3.*missing=\"interpolate\""):
        load(text)


def test_bad_arguments(load, tmp_path):
    with pytest.raises(FileNotFoundError):
        load_dataset(tmp_path / "absent.ts")
    with pytest.raises(ValueError, match="dätä"):
        load("")
    with pytest.raises(ValueError, match="missing must be"):
        load("a,1,2\n", missing="drop")
    with pytest.raises(ValueError, match="label_column must be"):
        load("a,1,2\n", label_column=0)


def test_generated_data_is_the_programs(program, tmp_path):
    program("generate", "-o", tmp_path / "cbf.ts", "--count", 6, "--length", 40, "--seed", 3)
    X, y = generate_cbf(6, 40, random_state=3)
    written_X, written_y = load_dataset(tmp_path / "cbf.ts")
    assert_array_equal(X, written_X)
    assert_array_equal(y, written_y)


def test_static_columns_of_a_frame():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"age": [50, 60], "t1": [1, 3], "t2": [2, None], "on": [True, False]})
    X, _ = load_dataset(frame, static_columns=["age", "on"], label_column="none")
    assert [x.tolist() for x in X] == [[[1, 2], [50, 50], [1, 1]], [[3], [60], [0]]]
    assert list(X[0].schema.channel_names) == ["series", "age", "on"]
    with pytest.raises(ValueError, match=r"DataFrame:2: column 1 \('age'\): the value is missing"):
        load_dataset(frame.assign(age=[50, None]), static_columns=["age", "on"])


def test_static_arrays_of_an_npz_file(tmp_path):
    path, series = tmp_path / "beats.npz", np.arange(12.0).reshape(2, 2, 3)
    np.savez(path, X=series, y=["N", "V"], rr=[[1, 2], [3, 4]], age=[50, np.nan], few=[1])
    X, y = load_dataset(path, static_columns="rr")
    assert_array_equal(X[:, :2], series)
    assert (X[1, 2:].tolist(), y.tolist()) == ([[3, 3, 3], [4, 4, 4]], ["N", "V"])
    assert list(X.schema.channel_names) == ["series1", "series2", "rr1", "rr2"]
    for name, message in {
        "age": "series 2: .*'age'.* missing",
        "few": "1 rows for 2 series",
        "load": "name one with static_columns",
    }.items():
        with pytest.raises(ValueError, match=message):
            load_dataset(path, static_columns=name)


def test_a_model_remembers_its_static_columns(program, tmp_path):
    X, y = generate_cbf(12, 32, random_state=0)
    points = ",".join(f"t{i}" for i in range(32))
    rows = [",".join(map(str, x[0])) for x in X]
    train, new, model = tmp_path / "train.csv", tmp_path / "new.csv", tmp_path / "model.sjm"
    train.write_text(
        f"age,label,{points}\n" + "".join(f"{i},{y[i]},{rows[i]}\n" for i in range(12))
    )
    new.write_text(f"{points},age\n" + "".join(f"{rows[i]},{i}\n" for i in range(12)))
    program("fit", train, "--static-columns", "age", "--max-shapelets", 64, "-o", model)
    answers = program("predict", model, new, "--probabilities")
    assert len(answers.splitlines()) == 13
    assert answers == program("predict", model, train, "--probabilities")
