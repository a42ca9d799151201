"""Correcting a stored document as a reviewer does: read the block, then send its version back."""

from folioflow.export.chunking.budget import DEFAULT
from folioflow.store.corrections.blocks import Edit, versioned
from folioflow.store.corrections.saving import reviewing
from folioflow.store.ownership import stored_row
from folioflow.store.salvage import stored_document


def shown(tree, doc_id, page, index):
    pages = stored_document(tree, stored_row(tree, doc_id).name).pages
    return versioned(next(each for each in pages if each.number == page)).blocks[index]


def correct(tree, doc_id, page, index, version=None, **changes):
    edit = Edit(version=version or shown(tree, doc_id, page, index).version, **changes)
    with reviewing(tree, doc_id, DEFAULT) as review:
        return review.save(page, index, edit)


def undo(tree, doc_id, page, index):
    with reviewing(tree, doc_id, DEFAULT) as review:
        return review.undo(page, index, shown(tree, doc_id, page, index).version)
