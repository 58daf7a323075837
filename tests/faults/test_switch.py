"""Switching the cache off, by variable, flag and call."""

from harness import CacheTest

OFF = {"SHAPEJIT_DISABLE_CACHE": "1"}


class Switch(CacheTest):
    def touches_cache(self, run, *arguments, **how):
        run(
            *arguments,
            prefix=[
                "strace",
                "-f",
                "-y",
                "-e",
                "trace=%file,%desc",
                "-e",
                "raw=write",
                "-o",
                self.log,
            ],
            **how,
        )
        return str(self.cache) in self.log.read_text()

    def test_off_touches_no_path_under_the_folder(self):
        self.need_strace()
        evaluate = self.generate()
        self.assertTrue(self.touches_cache(self.job))
        self.assertTrue(self.touches_cache(self.program, *evaluate))

        self.assertFalse(self.touches_cache(self.job, env=OFF))
        self.assertFalse(self.touches_cache(self.job, "disable"))
        self.assertFalse(self.touches_cache(self.job, "enable", env=OFF))
        on = {"SHAPEJIT_DISABLE_CACHE": "0"}
        self.assertFalse(self.touches_cache(self.program, *evaluate, "--no-cache", env=on))
        for command in (evaluate, ["info"], ["cache", "info"]):
            self.assertFalse(self.touches_cache(self.program, *command, env=OFF))
        for command in (["warmup"], *(["cache", c] for c in ("list", "verify", "prune", "clear"))):
            self.assertFalse(self.touches_cache(self.program, *command, env=OFF, status=2))

    def test_spellings(self):
        self.job()
        for word in ("1", "true", "Yes", "ON"):
            job = self.job(env={"SHAPEJIT_DISABLE_CACHE": word})
            self.assertEqual((job.loaded, job.warning), (0, ""), word)
        for word in ("0", "FALSE", "no", "Off", ""):
            self.assert_warm(self.job(env={"SHAPEJIT_DISABLE_CACHE": word}))

    def test_other_values_get_a_warning(self):
        self.job()
        for name in ("SHAPEJIT_DISABLE_CACHE", "SHAPEJIT_CACHE_MAX_SIZE"):
            job = self.job(env={name: "maybe"})
            self.assertIn(f"{name}='maybe' is ignored", job.warning)
            self.assertEqual((job.compiled, job.faults), (0, 0))
            self.assertIn(name, self.program("cache", "info", env={name: "maybe"}).errors)
