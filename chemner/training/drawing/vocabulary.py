"""Random labels and stray words for generated drawings."""

import random
import string

from chemner.chemistry.label_units import MIRRORINGS, join, mirror, split_label
from chemner.chemistry.labels import Attachment, expand_label
from chemner.chemistry.tables import COUNTER_IONS, GROUPS

_COMMON = """
    OMe OMe OCH3 OCH3 CH3 CH3 Me Me Et Ph CF3 CF3 CF3 OCF3 CN CN NO2 NO2 CO2H COOH CO2Me CO2Et
    CO2CH3 COOCH3 COOEt CHO OEt OAc OBn OH NH2 SH Cl Br I F H H SO3H SO2NH2 SO2Me SO2CH3 NHBoc Boc
    NHAc NMe2 N(CH3)2 CONH2 CH2OH C2H5 OC2H5 tBu t-Bu iPr Bn SMe SCH3 CHF2 OCHF2 CCl3 N3 OTBS OTf
    OTs TMS C(CH3)3 CH(CH3)2 CH2CH3 COCH3 SO3Na CO2Na ONa B(OH)2 D CD3 NHMe NHOH SO2Cl COCl NCO NCS
    """.split()
_ENDINGS = """
    H OH NH2 CH3 CH3 Cl Br F I CN CF3 CO2H COOH CH=CH2 C≡CH N(CH3)2 NEt2 SiMe3 Si(CH3)3 SnBu3
    P(O)(OEt)2 PO(OH)2 PPh2 N+(CH3)3 NMe3+ NH3+ CO2- COO- SO3- O- MgBr CHCl2 Si(OEt)3 N(Boc)2
    C(=NH)NH2 SO2F SO3K SeH
    """.split()
_LINKS = """
    O O O NH NH S CH2 CH2 CH2 CO CO CO2 COO OCO SO2 SO2 SO CONH NHCO C(O) C(=O) CF2 NMe NCH3 C6H4
    CH2CH2 CH(CH3) CH(OH) C(CH3)2 CH=CH OCH2 CH2O SO2NH NHSO2 C(O)O OC(O) C2H4 C3H6
    """.split()
_RARE_ATOMS = """
    P P P Si Si P B Se Sn Te As Ge Al Zn Mg Cu Pd Pt Fe Ni Co Ru Ir Ti Hg Au Li Na K Sb Bi
    13C 14C 11C 15N 18F 123I 125I 2H 3H
    """.split()
_WORDS = """
    Compound Example Formula Scheme Table Figure Step yield and or the of with wherein is reflux rt
    THF DMF MeOH EtOH Pd/C NaH Et3N K2CO3 CH2Cl2 IC50 nM Mol. Wt.: Exact Mass: min °C equiv Chiral
    racemic cis trans (R) (S) (E) (Z) (±) Structure No. continued selected from group
    """.split()
_ALL_GROUPS = [group for group in GROUPS if group[1:2] not in "125"]
_IONS = list(COUNTER_IONS)
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]


def placeholder(rng: random.Random) -> str:
    if rng.random() < 0.05:
        return rng.choice(["Ar", "Ar", "Het", "Hal", "PG", "Ar1", "Ar2", "*", "*", "#"])
    letter = rng.choice("RRRRRRRRRRRRRRXXXYYZZAAQWLGMEVTUJ")
    number = str(rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, rng.randint(10, 35)]))
    rare = rng.choice([rng.choice("abcdxy"), number + rng.choice("abc"), number + "'", "'''"])
    return letter + rng.choice(["", "", number, number, number, number, number, "'", "''", rare])


def end_group(rng: random.Random) -> str:
    """A label with one single bond, written rightwards."""
    if rng.random() < 0.5:
        return rng.choice(_COMMON)
    while True:
        carbons = rng.choice([2, 3, 3, 4, 4, 5, 6, rng.randint(7, 22)])
        alkyl = f"C{carbons}{rng.choice('HHHHF')}{2 * carbons + 1}"
        ending = rng.choice(
            [rng.choice(_ALL_GROUPS)] * 3
            + [rng.choice(_ENDINGS)] * 3
            + [alkyl, rng.choice([alkyl, f"{rng.choice('nit')}-{alkyl}"]), placeholder(rng)]
        )
        if rng.random() < 0.03:
            ending = f"N{placeholder(rng)}{placeholder(rng)}"
        label = "".join(link(rng) for _ in range(rng.choice([0, 0, 1, 1, 1, 2]))) + ending
        if expand_label(label, (Attachment(1),)):
            return label


def link(rng: random.Random) -> str:
    """A label with a single bond on each side."""
    if rng.random() < 0.15:
        unit = rng.choice(["CH2"] * 6 + ["CF2", "CH2CH2O", "OCH2CH2"])
        return f"({unit}){rng.choice([2, 2, 3, 3, 4, 5, 6, rng.randint(7, 20)])}"
    return rng.choice(_LINKS)


def rare_atom(rng: random.Random) -> str:
    return rng.choice(_RARE_ATOMS)


def counter_ion(rng: random.Random) -> str:
    ion = rng.choice(
        ["HCl", "HCl", "ClH", "H2O", "Na+", "Cl-", "Br-", rng.choice(_IONS), rng.choice(_IONS)]
    )
    return rng.choice(["", "", "", "·"]) + rng.choice(["", "", "", "", "2", "3"]) + ion


def leftwards(label: str, rng: random.Random) -> str:
    """Write a label for a bond that arrives from the right: `MeO` for `OMe`."""
    flipped = {"NO2": "O2N", "C6H5": rng.choice(["H5C6", "C6H5"]), "PO3H2": "H2O3P"}
    if label in flipped:
        return flipped[label]
    units = next(split_label(label), None)
    return join(mirror(units, rng.choice([(), (), *MIRRORINGS]))) if units else label


def stray_word(rng: random.Random) -> str:
    number = str(rng.choice([rng.randint(1, 9), rng.randint(1, 99), rng.randint(1, 400)]))
    name = rng.choice([number, number, number + rng.choice("abcdefghijk"), rng.choice(_ROMAN)])
    code = f"{''.join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3)))}-{number}"
    letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9)))
    numbers = [name, name, name, f"({name})", f"({name})", f"[{name}]", code, f"{number}%"]
    words = [rng.choice(_WORDS), rng.choice(_WORDS), letters, letters.title(), scramble(rng)]
    signs = [name + rng.choice(",:."), rng.choice("+=nmp"), counter_ion(rng), counter_ion(rng)]
    return rng.choice(numbers + words + signs)


def scramble(rng: random.Random) -> str:
    """Characters in no known order, so that the reader learns to spell rather than to guess."""
    characters = string.ascii_uppercase * 2 + string.ascii_lowercase + "23456789"
    return rng.choice(string.ascii_uppercase) + "".join(
        rng.choices(characters, k=rng.randint(1, 5))
    )
