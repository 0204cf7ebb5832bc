"""Fetching the name model, from a stand-in for the download."""

import asyncio
import hashlib
import io
import multiprocessing
import tarfile
import zipfile
from concurrent.futures import ProcessPoolExecutor

import pytest
from filelock import FileLock

from monitor.errors import UserError
from monitor.privacy import models

MODEL = "en_core_web_md-3.8.0"


def conda_package():
    """A zip of a tar file in a Zstandard frame of one uncompressed block."""
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as files:
        files.addfile(tarfile.TarInfo(f"site-packages/en_core_web_md/{MODEL}/meta.json"))
    block_header = (len(tar.getvalue()) << 3 | 1).to_bytes(3, "little")
    frame = bytes.fromhex("28b52ffd0038") + block_header + tar.getvalue()
    with zipfile.ZipFile(package := io.BytesIO(), "w") as parts:
        parts.writestr("pkg-model.tar.zst", frame)
    return package.getvalue()


def race(folder, package, both_found_it_missing):
    """Runs in a process of its own. Returns the model's files, and how often this process downloaded it."""
    downloads = []

    async def download(name, archive):
        downloads.append(archive)
        await asyncio.to_thread(archive.write_bytes, package)

    def lock(path):
        both_found_it_missing.wait(60)
        return FileLock(path)

    models.SHA256[models.ENGLISH] = hashlib.sha256(package).hexdigest()
    models._download, models.FileLock = download, lock
    return list(models.ensure(folder).iterdir()), len(downloads)


def test_two_racing_processes_both_get_the_model_from_one_download(tmp_path):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        arguments = (tmp_path, conda_package(), manager.Barrier(2))
        racers = [pool.submit(race, *arguments) for _ in range(2)]
        results = sorted(racer.result() for racer in racers)
    whole = [tmp_path / MODEL / "meta.json"]
    assert results == [(whole, 0), (whole, 1)]
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == [MODEL]


def test_a_download_with_the_wrong_digest_leaves_no_model(tmp_path, monkeypatch):
    async def download(name, archive):
        archive.write_bytes(b"something else")

    monkeypatch.setattr(models, "_download", download)
    with pytest.raises(UserError, match="SHA-256"):
        models.ensure(tmp_path)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_a_model_in_the_named_folder_is_used_as_it_is(tmp_path, monkeypatch):
    (model := tmp_path / "en_core_web_md-3.8.0").mkdir()
    monkeypatch.setenv("DRIFTPANEL_MODELS", str(tmp_path))
    assert models.ensure() == model
