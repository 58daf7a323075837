"""The `cache` and `warmup` commands, and eviction."""

from harness import CacheTest, backdate, flip


class CacheCommands(CacheTest):
    def size(self):
        return sum(entry.stat().st_size for entry in self.entries())

    def test_no_command_creates_the_folder(self):
        for command in ("info", "list", "verify", "prune", "clear"):
            self.assertTrue(self.program("cache", command).output)
        self.assertFalse(self.cache.exists())

    def test_info_and_list_describe_the_files(self):
        level = self.job().level
        info = self.report("cache", "info", env={"SHAPEJIT_CACHE_MAX_SIZE": "2G"})
        self.assertEqual(
            [info[name] for name in ("directory", "entries", "bytes", "max_bytes", "problem")],
            [str(self.cache), self.kernels, self.size(), 2 << 30, None],
        )
        listed = sorted((e["key"], e["bytes"], e["cpu"]) for e in self.report("cache", "list"))
        self.assertEqual(listed, [(e.stem, e.stat().st_size, level) for e in self.entries()])
        self.assertIn(self.entries()[0].stem, self.program("cache", "list").output)

    def test_verify_reports_damage_and_repairs_it_only_when_told(self):
        self.job()
        entry = self.entries()[0]
        flip(entry, -1)
        flip(self.index, 0)
        before = self.snapshot()
        self.assertIn(entry.name, self.program("cache", "verify", status=1).output)
        self.assertEqual(self.snapshot(), before)
        report = self.report("cache", "verify", "--repair")
        self.assertEqual([item["repaired"] for item in report["damage"]], [True, True])
        self.assertEqual(self.report("cache", "verify")["sound_entries"], self.kernels - 1)
        self.assert_indexed()

    def test_only_our_own_files_are_removed(self):
        self.job()
        others = [self.cache / name for name in ("notes.kernel", "a" * 32, ".x.tmp", "b.sqlite")]
        for file in others:
            file.write_text("data")
            backdate(file, hours=1000)
        removal = {"removed_entries": self.kernels, "removed_bytes": self.size() - 4}
        self.assertEqual(self.report("cache", "clear"), removal)
        self.job(env={"SHAPEJIT_CACHE_MAX_SIZE": "0"})
        self.assertEqual(set(self.cache.iterdir()), {*others, self.index})

    def test_jobs_evict_the_least_recently_used(self):
        self.job(length=5)
        first = set(self.entries())
        self.job(length=6)
        second = set(self.entries()) - first
        for entry in first:
            backdate(entry, hours=2)
        self.assert_warm(self.job(length=5))
        limit = self.size()
        self.job(length=3, env={"SHAPEJIT_CACHE_MAX_SIZE": limit})
        self.assertLessEqual(self.size(), limit)
        self.assertLessEqual(first, set(self.entries()))
        self.assertTrue(second - set(self.entries()))
        self.assert_warm(self.job(length=3))
        self.assert_indexed()

    def test_prune_by_age(self):
        self.job()
        self.index.unlink()
        old = self.entries()[0]
        backdate(old, hours=72)
        self.assertEqual(self.report("cache", "prune", "--max-age", "4d")["removed_entries"], 0)
        self.assertEqual(self.report("cache", "prune", "--max-age", "2d")["removed_entries"], 1)
        self.assertFalse(old.exists())

    def test_refusals(self):
        self.job()
        for option, value in (("--max-age", "30"), ("--max-age", ""), ("--max-size", "lots")):
            self.assertIn(option, self.program("cache", "prune", option, value, status=2).errors)
        self.cache.chmod(0o555)
        self.assertIn("read-only", self.program("cache", "clear", status=1).errors)
        self.cache.chmod(0o777)
        self.assertIn("others may write", self.report("cache", "info")["problem"])
        self.assertIn("others may write", self.program("cache", "clear", status=1).errors)
        self.assertEqual(len(self.entries()), self.kernels)


class Warmup(CacheTest):
    def test_a_job_with_the_same_options_compiles_nothing(self):
        evaluate = self.generate()
        for options in (
            [],
            ["--method", "rdst", "--shapelet-lengths", "7", "--precision", "float32"],
        ):
            compiled = self.report("warmup", *options)["kernels_compiled"]
            self.assertGreater(compiled, 0)
            self.assertEqual(self.report("warmup", *options)["kernels_compiled"], 0)
            self.assertEqual(self.report(*evaluate, *options)["kernels_compiled"], 0)

    def test_a_model_predicts_from_a_read_only_cache(self):
        self.generate()
        self.program("fit", "data.ts", "-o", "m", "--max-shapelets", "50", "--no-cache")
        expected = self.program("predict", "m", "data.ts", "--no-cache")
        self.assertGreater(self.report("warmup", "m")["kernels_compiled"], 0)
        self.cache.chmod(0o555)
        # A kernel that the cache lacked would give a warning.
        self.assertEqual(self.program("predict", "m", "data.ts"), expected)
        self.program("warmup", "m", "--method", "rdst", status=2)

    def test_it_fails_unless_the_kernels_are_kept(self):
        small = [
            "warmup",
            "--method",
            "rdst",
            "--shapelet-lengths",
            "3",
            "--proba-normalization",
            "0",
        ]
        self.assertIn("pentium9", self.program(*small, "--cpu", "pentium9", status=2).errors)
        no_room = {"SHAPEJIT_CACHE_MAX_SIZE": "0"}
        self.assertIn("could not be kept", self.program(*small, env=no_room, status=1).errors)
