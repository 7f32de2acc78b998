import asyncio
import inspect
import os

PATIENCE = float(os.environ.get("FARSHORE_TEST_PATIENCE", 60))


async def eventually(probe, holds=bool, pause=0.03):
    """Poll until what `probe` returns satisfies `holds`, and return that."""
    value = None
    try:
        async with asyncio.timeout(PATIENCE):
            while True:
                found = probe()
                value = await found if inspect.isawaitable(found) else found
                if holds(value):
                    return value
                await asyncio.sleep(pause)
    except TimeoutError:
        raise AssertionError(f"it never came true; last seen: {value!r:.3000}") from None
