"""An asyncua server for rig.py. In each scan it prints the call, and reads the answer."""

import asyncio
import json
import logging
import sys

from asyncua import Server, ua


async def serve(port, call_names, answer_names):
    server = Server()
    await server.init()
    server.set_endpoint(f"opc.tcp://127.0.0.1:{port}")
    server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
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
