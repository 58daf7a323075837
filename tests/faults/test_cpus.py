"""One folder shared by several CPU models, which QEMU emulates."""

from harness import LENGTH, CacheTest


def emulated(cpu):
    # Without check=off, QEMU warns of the features that it cannot emulate.
    return ["qemu-x86_64", "-cpu", f"{cpu},check=off"]


class Cpus(CacheTest):
    def setUp(self):
        super().setUp()
        self.need("qemu-x86_64 on an x86-64 host", *emulated("max"), "/bin/true")

    def test_each_cpu_runs_only_code_of_its_own_level(self):
        newer = self.job(prefix=emulated("Haswell"))
        older = self.job(prefix=emulated("Nehalem"))
        self.assertEqual((newer.level, older.level), ("x86-64-v3", "x86-64-v2"))
        self.assertEqual((older.loaded, len(self.entries())), (0, newer.compiled + older.compiled))
        self.assert_warm(self.job(prefix=emulated("Haswell")))
        # A virtual machine may keep the name of its CPU, but mask features.
        masked = self.job(prefix=emulated("Haswell,-avx2"))
        self.assertEqual(masked.level, "x86-64-v2")
        self.assert_warm(masked)

    def test_warming_up_for_other_cpus(self):
        self.program(
            "warmup",
            "--method",
            "rdst",
            "--shapelet-lengths",
            LENGTH,
            "--cpu",
            "nehalem",
            "--cpu",
            "znver2",
        )
        self.cache.chmod(0o555)
        for cpu in ("Nehalem", "Haswell"):
            self.assert_warm(self.job(prefix=emulated(cpu)))
