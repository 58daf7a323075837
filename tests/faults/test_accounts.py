"""Where the folder is, and whose it may be. The jobs run as an ordinary user."""

import os
import shutil
import stat

from harness import BUILD, PROBE, CacheTest, after_script, backdate

USER = 54321
AS_USER = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]


class Accounts(CacheTest):
    def setUp(self):
        super().setUp()
        self.need("root and setpriv", *AS_USER, "true")
        # The build may lie in a folder that the user cannot enter.
        self.root.chmod(0o755)
        self.probe = shutil.copy(PROBE, self.root)
        for library in BUILD.glob("libshapejit.so*"):
            shutil.copy(library, self.root, follow_symlinks=False)
        self.home = self.root / "home"
        self.home.mkdir()
        os.chown(self.home, USER, USER)

    def user_job(self, prefix=(), length=3, **variables):
        env = {"LD_LIBRARY_PATH": self.root} | variables
        return self.job(prefix=[*prefix, *AS_USER], env=env, length=length)

    def with_passwd(self, text):
        self.need_namespaces()
        (self.root / "passwd").write_text(text)
        return after_script(f"mount --bind {self.root}/passwd /etc/passwd", "-m")

    def assert_filled(self, folder):
        self.assertEqual(len(list(folder.glob("*.kernel"))), self.kernels)
        self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)

    def test_the_order_of_the_variables(self):
        variables = {"HOME": self.home, "SHAPEJIT_CACHE_DIR": None}
        for name, value, folder in (
            ("XDG_CACHE_HOME", "relative, so ignored", ".cache/shapejit"),
            ("XDG_CACHE_HOME", self.home / "xdg", "xdg/shapejit"),
            ("SHAPEJIT_CACHE_DIR", "~/a b/ü?%/", "a b/ü?%"),
        ):
            variables[name] = value
            self.assertEqual(self.user_job(**variables).faults, 0)
            self.assert_filled(self.home / folder)

    def test_no_home_variable(self):
        passwd = self.with_passwd(f"user:x:{USER}:{USER}::{self.home}:/bin/sh\n")
        self.assertEqual(self.user_job(passwd, SHAPEJIT_CACHE_DIR=None).faults, 0)
        self.assert_filled(self.home / ".cache/shapejit")

    def test_no_home_and_no_passwd_entry(self):
        job = self.user_job(self.with_passwd(""), SHAPEJIT_CACHE_DIR=None)
        self.assert_fault(job, "set SHAPEJIT_CACHE_DIR")

    def test_a_home_that_is_not_writable(self):
        job = self.user_job(SHAPEJIT_CACHE_DIR=None, HOME=self.root)
        self.assert_fault(job, "Permission denied")

    def test_a_folder_that_others_control_is_not_used(self):
        self.job()
        before = self.snapshot()
        for owner, mode, cause in (
            (USER + 1, 0o755, "another user"),
            (USER, 0o777, "others may write"),
            (USER, 0o770, "others may write"),
            (0, 0o1777, "others may write"),
        ):
            with self.subTest(owner=owner, mode=oct(mode)):
                os.chown(self.cache, owner, USER)
                self.cache.chmod(mode)
                job = self.user_job()
                self.assert_fault(job, cause)
                self.assertEqual((job.loaded, self.snapshot()), (0, before))

    def test_root_does_not_load_a_users_code(self):
        self.job()
        os.chown(self.entries()[0], USER, USER)
        self.assert_fault(self.job(), "another user")
        os.chown(self.cache, USER, USER)
        job = self.job()
        self.assert_fault(job, "another user")
        self.assertEqual(job.loaded, 0)

    def test_an_administrators_cache_serves_every_user(self):
        self.job()
        self.cache.chmod(0o755)
        backdate(self.entries()[0], hours=48)
        before = self.snapshot()
        self.assert_warm(self.user_job())
        self.assert_fault(self.user_job(length=4), "read-only")
        self.assertEqual(self.snapshot(), before)

    def test_it_serves_in_a_user_namespace_unless_another_user_could_have_made_it(self):
        inside = [*AS_USER, "unshare", "--user", "--map-current-user"]
        self.need("user namespaces", *inside, "true")
        self.job()
        self.cache.chmod(0o755)
        mounted = [*after_script(f"mount --bind {self.root} /mnt", "-m"), *inside]
        env = {"LD_LIBRARY_PATH": self.root}
        self.assert_warm(
            self.job(
                prefix=mounted,
                env=env | {"SHAPEJIT_CACHE_DIR": f"/mnt/{self.cache.name}"},
                length=3,
            )
        )
        self.root.chmod(0o1777)
        self.assert_fault(self.job(prefix=inside, env=env, length=3), "another user")
