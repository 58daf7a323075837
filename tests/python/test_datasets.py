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
