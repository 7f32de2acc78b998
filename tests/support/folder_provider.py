"""The `farshore` command, with a machine provider whose instances are files in `instances`."""

from pathlib import Path

from farshore.cli import main
from farshore.domains.machines import domain
from farshore.domains.machines.plans.instances import Instance

FOLDER = Path("instances")


class FolderProvider:
    def serves(self, machine):
        return True

    async def find(self, machine):
        if (FOLDER / machine.uid).exists():
            return Instance(f"folder://{machine.uid}", "running")
        return None

    async def create(self, machine):
        """Not safe to repeat, so that a second creation shows."""
        with Path("creations").open("a") as log:
            print(machine.uid, file=log)
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / machine.uid).touch()
        return await self.find(machine)

    async def delete(self, machine):
        (FOLDER / machine.uid).unlink(missing_ok=True)


if __name__ == "__main__":
    domain._providers = lambda settings: [FolderProvider()]
    main()
