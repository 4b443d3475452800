"""An import-linter contract: from outside a sub-package, import only what its `__init__` offers.

This refuses an import of a module inside. Strict mypy refuses a name that `__all__` leaves out.
"""

import grimp
from importlinter import Contract, ContractCheck, fields, output


def _sub_package(module: str) -> str:
    return ".".join(module.split(".")[:2])


class FacadeContract(Contract):
    """`exceptions` lists the modules that may be imported from outside all the same."""

    exceptions = fields.SetField(subfield=fields.StringField())

    def check(self, graph: grimp.ImportGraph, verbose: bool) -> ContractCheck:
        inner_modules = {module for module in graph.modules if module != _sub_package(module)}
        faults = [
            f"{importer} imports {module}, instead of {_sub_package(module)}"
            for module in sorted(inner_modules - self.exceptions)
            for importer in sorted(graph.find_modules_that_directly_import(module))
            if _sub_package(importer) != _sub_package(module)
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for fault in check.metadata["faults"]:
            output.print_error(fault)
