"""An asyncua server for rig.py. In each scan it prints the call, and reads the answer.

If its folder has a certificate, it demands encryption and a password.
"""

import asyncio
import json
import logging
import os
import sys
from pathlib import Path

from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole


class OneUser:
    def get_user(self, _server, username=None, password=None, certificate=None):
        known = (username, password) == ("cell", os.environ["OPCUA_PASSWORD"])
        return User(role=UserRole.User) if known else None


async def serve(port, call_names, answer_names):
    secure = Path("plc.crt.pem").exists()
    server = Server(user_manager=OneUser() if secure else None)
    await server.init()
    server.set_endpoint(f"opc.tcp://127.0.0.1:{port}")
    server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
    if secure:
        server.set_security_policy([ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt])
        await server.load_certificate("plc.crt.pem")
        await server.load_private_key("plc.key.pem")
    space = await server.register_namespace("urn:takt:test")

    # Signed, as a controller's DINT is.
    async def add(side, name):
        node = ua.NodeId(f"takt.{side}.{name}", space)
        return await server.nodes.objects.add_variable(node, name, 0, ua.VariantType.Int32)

    calls = {name: await add("call", name) for name in call_names.split()}
    answers = {name: await add("answer", name) for name in answer_names.split()}
    for node in calls.values():
        await node.set_writable()
    async with server:
        while True:
            call = {name: await node.read_value() % 2**32 for name, node in calls.items()}
            print(json.dumps(call), flush=True)
            for name, value in json.loads(sys.stdin.readline()).items():
                await answers[name].write_value(ua.Variant(value, ua.VariantType.Int32))
            await asyncio.sleep(0.01)


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(serve(*sys.argv[1:]))
