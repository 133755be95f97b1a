#!/usr/bin/env python3
"""Carries takt's handshake to the variables of an OPC UA server, and back.

The bridge remembers nothing: the handshake is between takt and the controller's program, so the
bridge may be restarted at any moment. It connects to the server only while takt is calling.
"""

import argparse
import asyncio
import contextlib
import logging
import os
import sys
import time
from typing import Any
from urllib.parse import urlparse

import takt_link
from asyncua import Client, ua
from equipment_pb2 import Answer, Call

# What a command consists of. `sequence` is written after these, which makes the command valid.
CALLS = {
    "machine": ["session", "kind", "part", "source", "duration"],
    "source": ["session", "kind"],
    "determiner": ["session", "kind", "part", "source", "duration", "machine", "machines", "more"],
}
ANSWERS = {
    "machine": ["beat", "session", "accepted", "done", "downs", "ups"],
    "source": ["beat", "session", "parts", "exhausted"],
    "determiner": [
        *["beat", "session", "accepted", "pairs"],
        *["pair_part", "pair_source", "pair_machine"],
    ],
}
WRAP = 2**32
# The bridge lets go of the server when takt has not called for this many seconds.
ABSENCE = 3.0
RETRY = 0.1


class UnfitServerError(Exception):
    pass


def call_value(call: Call, name: str) -> int:
    """As in the Modbus registers: milliseconds, and a bit for each of the first 32 machines."""
    if name == "duration":
        return min(round(int(call.duration) / 1000), 2**31 - 1)
    if name == "machines":
        bits = {1 << (number - 1) for number in call.machines if number <= 32}
        return sum(bits) if call.machines else WRAP - 1
    return int(getattr(call, name))


class Variables:
    """The nodes of one device, on one connection."""

    def __init__(self, client: Client, options: argparse.Namespace) -> None:
        self.client = client
        self.role = options.role
        names = ["beat", *CALLS[self.role]] + ([] if self.role == "source" else ["sequence"])
        self.calls = {name: self.node(options.nodes, "call", name) for name in names}
        self.answers = [self.node(options.nodes, "answer", name) for name in ANSWERS[self.role]]
        self.types: dict[str, Any] = {}

    def node(self, pattern: str, side: str, name: str) -> Any:
        return self.client.get_node(pattern.format(side=side, name=name))

    async def read_variants(self, nodes: list[Any]) -> list[Any]:
        results = await self.client.read_attributes(nodes)
        for node, result in zip(nodes, results, strict=True):
            if not result.StatusCode.is_good():
                raise UnfitServerError(f"{node.nodeid.to_string()}: {result.StatusCode.name}")
        return [result.Value for result in results]

    async def learn_types(self) -> None:
        """A server refuses a value of any type but the variable's own."""
        variants = await self.read_variants(list(self.calls.values()))
        for (name, node), variant in zip(self.calls.items(), variants, strict=True):
            if variant.VariantType.name not in ("UInt32", "Int32", "UInt64", "Int64"):
                raise UnfitServerError(f"{node.nodeid.to_string()} must be an integer of 32 bits")
            self.types[name] = variant.VariantType

    async def write_together(self, call: Call, names: list[str]) -> None:
        values = []
        for name in names:
            value = call_value(call, name)
            if self.types[name] == ua.VariantType.Int32 and value >= WRAP // 2:
                value -= WRAP
            # With no time stamp, which many controllers refuse.
            values.append(ua.DataValue(ua.Variant(value, self.types[name])))
        await self.client.write_values([self.calls[name] for name in names], values)

    async def write(self, call: Call) -> None:
        """OPC UA promises no order within one request, so what must come later has its own."""
        if call.session:
            await self.write_together(call, CALLS[self.role])
            if "sequence" in self.calls:
                await self.write_together(call, ["sequence"])
        await self.write_together(call, ["beat"])

    async def read(self) -> Answer:
        """Two reads that agree cannot be a mixture of old and new values."""
        before = None
        while True:
            values = [variant.Value for variant in await self.read_variants(self.answers)]
            if values == before:
                pairs = zip(ANSWERS[self.role], values, strict=True)
                return Answer(**{name: int(value) % WRAP for name, value in pairs})
            before = values


async def relay(link: takt_link.Link, variables: Variables, poll: float) -> None:
    await variables.learn_types()
    # Whatever was held while there was no connection is out of date, and takt will say it again.
    link.receive(0)
    called_at = time.monotonic()
    while time.monotonic() - called_at < ABSENCE:
        link.send(await variables.read())
        call = await asyncio.to_thread(link.receive, poll)
        if call is not None:
            called_at = time.monotonic()
            await variables.write(call)


async def connect_and_relay(link: takt_link.Link, options: argparse.Namespace) -> None:
    client = Client(options.server, timeout=options.timeout)
    client.session_timeout = 30_000  # ms; a controller has room for few sessions
    if options.application_uri:
        client.application_uri = options.application_uri
    if options.user:
        client.set_user(options.user)
        client.set_password(os.environ[options.password_env])
    await client.set_security_string(options.security)
    async with client:
        await relay(link, Variables(client, options), options.poll)


def bridge(link: takt_link.Link, options: argparse.Namespace) -> None:
    complaint = None
    while True:
        # It echoes no beat, so takt learns from it only that there is a peer to call.
        link.send(Answer())
        if link.receive(takt_link.REPEAT) is None:
            continue
        try:
            asyncio.run(connect_and_relay(link, options))
            complaint = None
        except (Exception, asyncio.CancelledError) as error:
            cause = f"{options.server}: {str(error) or type(error).__name__}"
            if cause != complaint:
                print(cause, file=sys.stderr, flush=True)
            complaint = cause
            time.sleep(RETRY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=list(CALLS))
    takt_link.add_options(parser)
    parser.add_argument("server", help="opc.tcp://HOST:PORT")
    parser.add_argument(
        "--nodes",
        default="ns=2;s=takt.{side}.{name}",
        help="the variables' ids; {side} is call or answer (default: %(default)s)",
    )
    parser.add_argument("--poll", type=float, default=0.02, help="seconds between two reads")
    parser.add_argument("--timeout", type=float, default=2, help="seconds for one request")
    parser.add_argument("--security", help="POLICY,MODE,CERTIFICATE,KEY,SERVER_CERTIFICATE")
    parser.add_argument("--application-uri", help="as in that certificate")
    parser.add_argument("--user", help="needs --security")
    parser.add_argument(
        "--password-env",
        default="OPCUA_PASSWORD",
        help="the variable that holds the user's password (default: %(default)s)",
    )
    options = parser.parse_args()
    if "@" in urlparse(options.server).netloc:
        parser.error("the address takes no user or password; use --user and --password-env")
    if options.security and options.security.count(",") != 4:
        parser.error("--security needs five values; the last says which server to trust")
    if options.user and not (options.security and options.password_env in os.environ):
        parser.error(f"--user needs --security, and a password in ${options.password_env}")
    logging.getLogger("asyncua").setLevel(logging.CRITICAL)
    with contextlib.suppress(KeyboardInterrupt):
        bridge(takt_link.Link(options), options)


if __name__ == "__main__":
    main()
