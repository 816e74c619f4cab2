"""Element symbols, kept apart from RDKit so that tagging text need not import it."""

# From least to most electronegative by IUPAC's convention, which is the order in a formula.
ELEMENTS = tuple(
    """
    Xe Kr Ar Ne He Fr Cs Rb K Na Li Ra Ba Sr Ca Mg Be Lr No Md Fm Es Cf Bk Cm Am Pu Np U Pa Th Ac
    Lu Yb Tm Er Ho Dy Tb Gd Eu Sm Pm Nd Pr Ce La Y Sc Hf Zr Ti Ta Nb V W Mo Cr Re Tc Mn Os Ru Fe Ir
    Rh Co Pt Pd Ni Au Ag Cu Hg Cd Zn Tl In Ga Al B Pb Sn Ge Si C Bi Sb As P N H Po Te Se S O Rn At
    I Br Cl F
    """.split()
)
ELEMENT_PATTERN = "(?:" + "|".join(sorted(ELEMENTS, key=len, reverse=True)) + ")"
