"""What a live run refuses, TLS, and a disk that fills up."""

import resource
import shlex
import subprocess
from contextlib import closing
from pathlib import Path

import grpc
import lz4.block
import psutil
import pytest

import sparring
from sparring.data.layout import Layout
from sparring.data.limits import MAX_MESSAGE_BYTES, MAX_PARCEL_BYTES
from sparring.launch.status import CoordinatorClient
from sparring.runs.folder import RunFolder
from sparring.transport.credentials import Credentials
from sparring.transport.rpc import Client
from sparring.transport.wire.blobs_pb2 import ChunkRequest
from sparring.transport.wire.samples_pb2 import Parcel
from tests.running import assert_balanced, members, metrics, wait_for_steps, wait_until

SEND, FETCH, HEARTBEAT = "/sparring.Intake/Send", "/sparring.Blobs/Fetch", "/sparring.Coordinator/Heartbeat"


def refusal(member, method, message, token):
    with (
        closing(Client(member["address"], Credentials(token))) as client,
        pytest.raises(grpc.RpcError) as error,
    ):
        client.channel.unary_unary(method)(message, metadata=client.auth if token else (), timeout=60)
    return error.value.code().name


def peak_bytes(member):
    return 1024 * int(Path(f"/proc/{member['pid']}/status").read_text().split("VmHWM:")[1].split()[0])


def test_wrong_messages_are_refused_and_counted_in_bounded_memory_and_the_run_goes_on(launcher, tmp_path):
    command = launcher.start("train", "CartPole-v1", "--run-dir", run := tmp_path / "run")
    wait_for_steps(run)
    token, progress = RunFolder(run).live_address()[1], RunFolder(run).read_progress()
    coordinator, learner, pool = (members(run, role)[0] for role in ("coordinator", "learner", "memory-pool"))
    header = {"run_id": progress.run_id, "sender": "me", "receiver": pool["id"], "sequence": 1, "steps": 3}
    header |= {"rows": 4, "layout": (layout := Layout(progress.spec)).fingerprint}

    def parcel(**fields):
        return Parcel(**header | {"payload": bytes(4 * layout.row_bytes)} | fields).SerializeToString()

    bomb = lz4.block.compress(bytes(200 << 20), store_size=False)
    peaks = [peak_bytes(member) for member in (coordinator, pool)]
    for member, method, message, given, code in (
        (pool, SEND, bytes(200 << 20), "", "UNAUTHENTICATED"),
        (coordinator, HEARTBEAT, b"", "wrong", "UNAUTHENTICATED"),
        (pool, SEND, parcel(run_id="another"), token, "INVALID_ARGUMENT"),
        (learner, FETCH, ChunkRequest(run_id="another").SerializeToString(), token, "NOT_FOUND"),
        (pool, SEND, parcel(layout=1), token, "INVALID_ARGUMENT"),
        (pool, SEND, parcel()[:-20], token, "INVALID_ARGUMENT"),
        (pool, SEND, parcel(payload=bomb, compressed=True), token, "INVALID_ARGUMENT"),
        (pool, SEND, parcel(payload=bomb, compressed=True, rows=1 << 30), token, "INVALID_ARGUMENT"),
        (coordinator, HEARTBEAT, bytes(200 << 20), token, "RESOURCE_EXHAUSTED"),
        (pool, SEND, bytes(MAX_PARCEL_BYTES + MAX_MESSAGE_BYTES + 1), token, "RESOURCE_EXHAUSTED"),
    ):
        assert refusal(member, method, message, given) == code
    expected = {"token": 2, "other_run": 2, "other_game": 1, "malformed": 2, "oversized_or_cut": 3}
    wait_until(lambda: metrics(run)[-1]["refused_by_reason"] == expected, timeout_s=20)
    grown = [peak_bytes(member) - peak for member, peak in zip((coordinator, pool), peaks, strict=True)]
    assert max(grown) < 50 << 20
    wait_for_steps(run, more_than=metrics(run)[-1]["steps_trained"])
    command.process.terminate()
    assert "restarted" not in command.wait().out
    assert_balanced(metrics(run)[-1])


def test_a_server_with_another_game_is_refused_and_counted(launcher, tmp_path):
    (tmp_path / "game.py").write_text(
        "import gymnasium, os\ndef make(): return gymnasium.make(os.environ.get('GAME', 'CartPole-v1'))\n"
    )
    address, run = f"unix:{tmp_path / 'socket'}", tmp_path / "run"
    launcher.start("serve", "coordinator", "game.py:make", "--run-dir", run, "--listen", address)
    server = launcher.start("serve", "ai-server", "--coordinator", address, GAME="Acrobot-v1")
    assert "is not the game that this run trains" in server.wait(2).err
    wait_until(lambda: metrics(run)[-1]["refused_by_reason"] == {"other_game": 1})
    assert sparring.status(run)["state"] == "running"


def certificates(folder, name="sparring"):
    """By the commands in the docs."""
    page = (Path(__file__).parent.parent / "docs" / "security.md").read_text().replace("\\\n", "")
    folder.mkdir()
    (command,) = (line for line in page.splitlines() if line.startswith("openssl"))
    subprocess.run(
        shlex.split(command.replace("sparring", name)), cwd=folder, check=True, capture_output=True
    )
    (folder / "ca.crt").write_bytes((folder / "tls.crt").read_bytes())
    return folder


def test_a_run_over_tls_trains_and_admits_only_those_who_trust_it(launcher, tmp_path):
    tls, other, run = certificates(tmp_path / "tls"), certificates(tmp_path / "other"), tmp_path / "run"
    launcher.start("train", "CartPole-v1", "--run-dir", run, SPARRING_TLS=str(tls))
    wait_for_steps(run)
    address, token, _ = RunFolder(run).live_address()
    for member in sparring.status(run)["members"]:
        assert refusal(member, SEND, b"", token) == "UNAVAILABLE"
    with (
        closing(CoordinatorClient(address, Credentials(token, other))) as client,
        pytest.raises(grpc.RpcError),
    ):
        client.status()
    with closing(CoordinatorClient(address, Credentials(token, tls))) as client:
        assert len(client.status()["members"]) == 5


def test_wrong_certificates_are_named_before_anything_listens(tmp_path):
    tls, other = certificates(tmp_path / "tls"), certificates(tmp_path / "other", name="elsewhere")
    with pytest.raises(sparring.InputError, match="Hostname mismatch"):
        Credentials("", other).for_server()
    for name, content, message in (
        ("tls.key", (other / "tls.key").read_bytes(), "KEY_VALUES_MISMATCH"),
        ("ca.crt", b"nonsense", "holds no certificate"),
    ):
        (tls / name).write_bytes(content)
        with pytest.raises(sparring.InputError, match=message):
            Credentials("", tls).for_server()
    with pytest.raises(sparring.InputError, match=r"cannot read .*tls\.key"):
        Credentials("", tmp_path).for_server()


def test_a_full_disk_ends_the_run_says_so_and_leaves_it_resumable(launcher, tmp_path):
    run = tmp_path / "run"
    command = launcher.start("train", "CartPole-v1", "checkpoint.every_s=1", "--run-dir", run)
    wait_until((run / "policy.safetensors").exists)
    # From here on each of its writes stops after a few bytes.
    psutil.Process(members(run, "coordinator")[0]["pid"]).rlimit(resource.RLIMIT_FSIZE, (100, 100))
    assert "cannot write" in command.wait(1).err and "The last checkpoint is whole" in command.err
    assert "Traceback" not in command.err + (run / "logs" / "coordinator.log").read_text()
    saved = sparring.load(run).steps_trained
    resumed = sparring.train("CartPole-v1", run_dir=run, steps=saved + 1, serial=True, quiet=True)
    assert (
        resumed.status["notices"][0].startswith(f"resumed at {saved:,} steps") and resumed.state == "finished"
    )
