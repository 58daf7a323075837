"""Entries and indexes that are not what their writer left."""

import os
import random

from harness import CacheTest, flip


class DamageTest(CacheTest):
    def setUp(self):
        super().setUp()
        self.job()
        self.entry = min(self.entries(), key=lambda entry: entry.stat().st_size)
        self.sound = self.entry.read_bytes()


class DamagedEntries(DamageTest):
    def assert_replaced(self, cause, count=1):
        self.assertEqual(len(self.report("cache", "verify", status=1)["damage"]), count)
        job = self.job()
        self.assert_fault(job, cause)
        self.assertEqual((job.compiled, job.faults), (count, count))
        self.assertEqual(self.entry.read_bytes(), self.sound)
        self.assert_warm(self.job())

    def test_each_byte_flipped(self):
        jobs = self.results(self.start("flips", self.entry), deadline=600)
        self.assertEqual([(job.compiled, job.faults) for job in jobs], [(1, 1)] * len(self.sound))
        self.assertEqual(len(jobs[0].warning.splitlines()), 1)

    def test_a_flip_in_the_object_code(self):
        flip(self.entry, self.sound.index(b"\x7fELF") + 70)
        self.assert_replaced("checksum is wrong")

    def test_wrong_sizes(self):
        size = len(self.sound)
        for new_size in (0, 5, 10, size // 2, size - 16, size - 1, size + 1, 1 << 40):
            with self.subTest(new_size):
                os.truncate(self.entry, new_size)
                self.assert_replaced("is damaged")

    def test_two_entries_swapped(self):
        self.job(length=4)
        other = next(entry for entry in self.entries() if entry != self.entry)
        self.entry.write_bytes(other.read_bytes())
        other.write_bytes(self.sound)
        self.assertEqual(len(self.report("cache", "verify", status=1)["damage"]), 2)
        jobs = [self.job(), self.job(length=4)]
        self.assert_fault(jobs[0], "belongs to another key")
        self.assertEqual(sum(job.compiled for job in jobs), 2)
        self.assertTrue(self.report("cache", "verify")["ok"])

    def test_something_else_under_an_entrys_name(self):
        elsewhere = self.root / "elsewhere"
        elsewhere.write_bytes(self.sound)
        makers = {
            "FIFO": os.mkfifo,
            "folder": os.mkdir,
            "link to a sound copy": lambda path: path.symlink_to(elsewhere),
            "link to a device": lambda path: path.symlink_to("/dev/zero"),
            "dangling link": lambda path: path.symlink_to(self.root / "absent"),
        }
        for name, make in makers.items():
            with self.subTest(name):
                self.entry.unlink()
                make(self.entry)
                self.assert_replaced("not a regular file")
        self.assertFalse((self.root / "absent").exists())

    def test_an_entry_that_others_may_write_to(self):
        self.entry.chmod(0o666)
        self.assert_replaced("others may write to it")


class DamagedIndexes(DamageTest):
    def assert_rebuilt(self):
        (damage,) = self.report("cache", "verify", status=1)["damage"]
        self.assertEqual(damage["file"], str(self.index))
        job = self.job()
        self.assert_fault(job, "is damaged")
        self.assertEqual(job.compiled, 0)
        self.assert_indexed()
        self.assert_warm(self.job())

    def test_garbage_is_reset_in_place(self):
        self.job(length=4)
        with self.index.open("r+b") as file:
            file.write(random.Random(0).randbytes(20000))
            file.flush()
            self.assert_rebuilt()
            self.assertEqual(os.fstat(file.fileno()).st_ino, self.index.stat().st_ino)

    def test_garbage_met_by_a_cold_job(self):
        self.index.write_bytes(b"garbage" * 1000)
        self.assert_fault(self.job(length=4), "is damaged")
        self.assert_indexed()

    def test_cut_short(self):
        os.truncate(self.index, 5000)
        self.assert_rebuilt()

    def test_missing(self):
        self.index.unlink()
        self.assert_warm(self.job())
        self.assert_indexed()

    def test_wrong_contents(self):
        for statement in (
            "UPDATE entries SET bytes = 1 << 60",
            "UPDATE entries SET signature = NULL, last_used = 'never'",
            "ALTER TABLE entries RENAME TO others",
            "CREATE TRIGGER t BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'no'); END",
        ):
            with self.subTest(statement):
                self.sql(statement)
                self.assert_rebuilt()

    def test_a_row_cannot_aim_eviction_at_another_file(self):
        precious = self.root / "precious.kernel"
        precious.write_text("data")
        self.sql("INSERT INTO entries VALUES ('../precious', 's', 'c', 1 << 40, 0, '')")
        self.assert_fault(self.job(length=4, env={"SHAPEJIT_CACHE_MAX_SIZE": "0"}), "is damaged")
        self.assertEqual((self.entries(), precious.read_text()), ([], "data"))

    def test_a_fifo_as_the_index_or_its_journal(self):
        for path in (self.index, self.cache / "index.sqlite-journal"):
            with self.subTest(path.name):
                path.unlink(missing_ok=True)
                os.mkfifo(path)
                self.assert_rebuilt()

    def test_a_future_schema_is_left_alone(self):
        self.sql("PRAGMA user_version = 99")
        before = self.index.read_bytes()
        self.assert_fault(self.job(length=4), "newer shapejit")
        self.assertEqual(self.job(length=4).compiled, 0)
        self.assertEqual(len(self.report("cache", "list")), len(self.entries()))
        self.assertEqual(self.index.read_bytes(), before)
