import json
from base64 import b64decode
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.signing import merkle
from ledger.signing.notes import BadEvidence, Verifier
from tests.support.outside_verifier import tree_hash


def vectors(shared, name):
    return json.loads((shared / "vectors" / f"{name}.json").read_text())


def hashes(case, *keys):
    return [b64decode(case[key] or "") for key in keys], [b64decode(h) for h in case["proof"] or []]


def test_the_public_roots(shared):
    data, tree = vectors(shared, "rfc6962_roots"), merkle.Tree()
    leaves = merkle.leaf_hashes(map(bytes.fromhex, data["leaves"]))
    assert [leaf.hex() for leaf in leaves] == data["leaf_hashes"]
    roots = [tree.root().hex()]
    for leaf in leaves:
        tree.extend([leaf])
        roots.append(tree.root().hex())
    assert roots == next(value for key, value in data.items() if key.startswith("root"))


def test_the_public_inclusion_proofs_those_that_must_fail_too(shared):
    cases = vectors(shared, "rfc6962_inclusion")["cases"]
    assert len(cases) == 98
    for case in cases:
        (leaf, root), proof = hashes(case, "leafHash", "root")
        holds = merkle.includes(case["leafIdx"], case["treeSize"], leaf, proof, root)
        assert holds != case["wantErr"], case["file"]


def test_the_public_consistency_proofs_those_that_must_fail_too(shared):
    cases = vectors(shared, "rfc6962_consistency")["cases"]
    assert len(cases) == 98
    for case in cases:
        roots, proof = hashes(case, "root1", "root2")
        assert merkle.extends(case["size1"], case["size2"], *roots, proof) != case["wantErr"], case


def test_the_public_signed_notes(shared):
    for case in vectors(shared, "signed_note")["cases"]:
        key, note = Verifier.parse(case["verifier_key"]), case["note"]
        assert key.open(note + "— someone/else AAAAAAAA\n") == note.split("\n\n")[0] + "\n"
        for spoiled in ("x" + note, note[:-1], note.replace("—", "-"), note.replace(key.name, "x")):
            with pytest.raises(BadEvidence):
                key.open(spoiled)


@given(st.lists(st.integers(0, 400), max_size=4))
def test_a_tree_grown_in_any_steps_has_the_literal_root_and_nodes(steps):
    entries, tree, kept = [b"%d" % n for n in range(sum(steps))], merkle.Tree(), []
    for step in steps:
        kept += tree.extend(merkle.leaf_hashes(entries[tree.size : tree.size + step]))
    assert tree.root() == (tree_hash(entries) if entries else sha256().digest())
    assert len(kept) == sum(len(entries) >> level for level in range(8, 12))
    for level, number, node in kept:
        assert node == tree_hash(entries[number << level : (number + 1) << level])


def test_every_proof_in_a_small_tree_holds():
    entries = [b"%d" % n for n in range(21)]

    def part(low, high):
        return tree_hash(entries[low:high])

    for size in range(1, 22):
        for old in range(1, size + 1):
            path = merkle.inclusion_proof(old - 1, size, part)
            assert merkle.includes(old - 1, size, part(old - 1, old), path, part(0, size))
            proof = merkle.consistency_proof(old, size, part)
            assert merkle.extends(old, size, part(0, old), part(0, size), proof)
