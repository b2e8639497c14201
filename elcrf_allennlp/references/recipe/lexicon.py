"""The words that invented works are made of."""


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


GIVEN_NAMES = _words("""
    Aaron Adaeze Ahmed Akira Alan Alice Amir Ana Andrei Anil Barbara Beatriz Bernard Boris Bruno
    Carla Carlos Catherine Charles Chen Claire Daniel David Deborah Dmitri Edward Elena Elizabeth
    Emma Eric Farah Fatima Felix Francesca Frank George Giulia Grace Hannah Hans Helen Henry Hiroshi
    Ian Ingrid Irene Ivan James Jane Javier Jean Jennifer Jing John Jorge Joseph Julia Karen Karl
    Kenji Kwame Lars Laura Leila Linda Louis Luca Marc Margaret Maria Martin Mary Mei Michael Miguel
    Nadia Nicolas Nina Olga Omar Oscar Patricia Paul Peter Pierre Priya Rachel Rafael Richard Robert
    Rosa Ruth Samuel Sarah Sofia Stefan Susan Thomas Ursula Victor Walter William Xin Yuki Zoë
    Jean-Luc Anne-Marie Hans-Peter Min-Jun""")
SYLLABLES = _words("""
    a ab al an ar ba bar bel ber bo bra bu ca car chi co cor da del der di do dra e el en er fa fer
    fi fo ga gar go gre gu ha har he hi ho i in is ja jo ka kar ki ko ku la lan le li lo lu ma mar
    me mi mo mu na ne ni no o ol or pa pe pi po qui ra re ri ro ru sa san sch se shi so sta ta te
    ti to tra tsu u va ve vi wa wei wil ya yo za zh ü é ö á ñ""")
NAME_ENDINGS = _words("""
    son sen man mann berg stein ski sky ov ova ev ez es ini etti elli escu ian ura moto awa ley ton
    ford wood field er ard ier eau s n r t k ng tz ck ll o a i""")
SHORT_NAMES = _words(
    "Li Wu Xu Yu Ng Kim Lee Park Wang Chen Liu Cox Fox Ray Roy Das King Hall Young"
)
PARTICLES = _words("van van_der van_den von de de_la del di da le El ten Van De")
ADJECTIVES = _words("""
    acute adaptive algebraic ancient approximate asymptotic automatic Bayesian bounded chronic
    classical clinical cognitive compact comparative complex conformal continuous convex critical
    cultural discrete distributed dynamic early economic efficient elliptic empirical ergodic exact
    fast finite formal free generalized genetic geometric global higher human hyperbolic infinite
    integrable invariant large linear local magnetic medieval minimal modern molecular natural
    neural
    new nonlinear numerical optimal parallel partial periodic political positive public quantum
    random rational regular relativistic robust simple singular smooth social spatial spectral
    stable statistical stochastic strong symmetric thermal topological urban visual weak
    large-scale long-term non-compact two-dimensional real-time self-similar""")
NOUNS = _words("""
    algebras algorithms analysis approximation automata behaviour bounds bundles calculus care cells
    change children cities classification codes cohomology communities complexity computation
    conditions control convergence curvature curves data decay design development diffusion disease
    distributions dynamics education energy entropy equations equilibrium estimates evidence
    evolution fields flows forests forms functions galaxies games gases geometry graphs gravity
    groups growth health history identity inequalities inference information integrals language
    lattices law learning limits logic manifolds maps markets matrices measures mechanics memory
    methods migration models motion networks noise numbers operators optimization particles patients
    patterns performance policy polynomials populations power prices principles probability problems
    processes programs proteins reform representations rings risk scattering schools search
    sequences sets signals society solutions spaces stability stars structure surfaces systems
    theory
    therapy time trade transport trees turbulence varieties walks water waves women work""")
TITLES = [
    "A N", "A N and N", "A N of A N", "N in A N", "on the N of A N", "a A approach to N",
    "N, N and N", "A N for A N with A N", "the N of N: a A study", "an introduction to A N",
    "N and the A N of N", "A N: N, N, and N", "towards A N in P", "P N and A N", "the P theorem",
    "some remarks on A N", "can N explain A N?", "what is A N?", "why are N A?", "A N. II. A N",
    "a note on P's N", "effects of N on A N in A N", "N of N in P, Y", "how N shape N",
    "W N from A W", "A W and W of the W", "N using A W", "lectures on A N", "N by N under A N",
]  # fmt: skip
# In full, then abbreviated.
SUBJECTS = [
    tuple(_words(pair.replace(":", " ")))
    for pair in _words("""
    Physics:Phys. Physics:Phys. Mathematics:Math. Mathematics:Math. Statistics:Statist.
    Probability:Probab. Astronomy:Astron. Astrophysics:Astrophys. Chemistry:Chem. Biology:Biol.
    Medicine:Med. Economics:Econ. Finance:Financ. Geometry:Geom. Algebra:Algebra Analysis:Anal.
    Computing:Comput. Engineering:Eng. Science:Sci. Psychology:Psychol. Sociology:Sociol.
    History:Hist. Education:Educ. Mechanics:Mech. Optics:Opt. Systems:Syst. Topology:Topol.
    Ecology:Ecol. Linguistics:Linguist. Surgery:Surg. Gravity:Grav. Logic:Log. Theory:Theory
    Geophysics:Geophys. Information:Inf. Management:Manag. Neuroscience:Neurosci.""")
]
QUALIFIERS = [
    tuple(pair.split(":"))
    for pair in _words("""
    Applied:Appl. Theoretical:Theor. Nuclear:Nucl. Modern:Mod. Mathematical:Math. Physical:Phys.
    Statistical:Stat. Computational:Comput. Clinical:Clin. European:Eur. American:Amer.
    International:Int. Functional:Funct. Differential:Differ. Experimental:Exp. Quantum:Quantum
    Classical:Class. General:Gen. National:Natl. Royal:R. Molecular:Mol. Pure:Pure Social:Soc.""")
]
# S is a subject, Q a qualifier and P a proper name.
JOURNALS = [
    ("Journal of S", "J. S"), ("Journal of Q S", "J. Q S"), ("Q Journal of S", "Q J. S"),
    ("S Letters", "S Lett."), ("Q Review", "S Rev."), ("Q Review Letters", "S Rev. Lett."),
    ("Annals of S", "Ann. S"), ("The Annals of Q S", "Ann. of S"), ("Q S", "Q S"), ("Q S", "Q S"),
    ("Communications in Q S", "Commun. Q S"), ("Reviews of Q S", "Rev. Q S"), ("S", "P S"),
    ("Transactions of the Q S Society", "Trans. Q S Soc."), ("Advances in S", "Adv. S"),
    ("IEEE Transactions on S", "IEEE Trans. S"), ("SIAM Journal on S", "SIAM J. S"),
    ("Proceedings of the Q Academy of S", "Proc. Q Acad. S"), ("S Reports", "S Rep."),
    ("Bulletin of the P S Society", "Bull. P S Soc."), ("S and S", "S S"), ("P", "Acta S P"),
    ("S Quarterly", "S Q."), ("Q S Research", "Q S Res."), ("S Studies", "P S J."), ("P P P", "P"),
]  # fmt: skip
MEETINGS = [
    "Proceedings of the O Conference on S", "Proc. O Int. Conf. on A N", "O Annual Symposium on N",
    "Proceedings of X Y", "Proc. X", "X Y", "Workshop on A N", "Handbook of A N", "A N and N",
    "Advances in A N", "Proceedings of the X Workshop on N and N", "The P Companion to N",
]  # fmt: skip
SERIES = ["Lecture Notes in S", "Graduate Texts in S", "P Studies in Q S", "P Monographs on S", "X"]
PUBLISHERS = _words("""
    Springer Springer-Verlag Wiley Elsevier Routledge Blackwell Sage Penguin Birkhäuser Dover ACM
    IEEE Academic_Press MIT_Press Prentice_Hall McGraw-Hill Addison-Wesley World_Scientific
    C_University_Press C_University_Press C_Univ._Press University_of_C_Press P_&_P P_Books
    P_Publishing P_and_Sons Q_S_Society""")
INSTITUTIONS = _words("University_of_C C_University P_Institute_of_S P_Laboratory Univ._C X")
CITIES = _words("""
    Amsterdam Austin Basel Beijing Berkeley Berlin Boston Cambridge Chicago Delhi Dordrecht Geneva
    Heidelberg Kyoto Leiden Lisbon London Los_Angeles Madrid Montreal Moscow Nairobi New_Haven
    New_York Oxford Paris Philadelphia Princeton Providence Rome San_Diego Seattle Singapore
    Stockholm Sydney Tokyo Toronto Vienna Warsaw Washington Zürich""")
REGIONS = _words("MA NJ NY CA RI DC TX UK USA Germany France Italy Japan Canada Mass.")
MONTHS = _words(
    "January February March April May June July August September October November December"
)
ARCHIVES = _words("hep-th hep-ph gr-qc astro-ph cond-mat quant-ph math nucl-th cs")
