"""The publications that reports cite."""

from geonb.workflow.accounts import Source

_GJI = "Geophysical Journal International"

ARCHIE = Source(
    ("Archie",), 1942,
    "The electrical resistivity log as an aid in determining some reservoir characteristics",
    "Transactions of the AIME 146, 54–62", "10.2118/942054-G",
)  # fmt: skip
CALCAGNO = Source(
    ("Calcagno", "Chilès", "Courrioux", "Guillen"), 2008,
    "Geological modelling from field data and geological knowledge: Part I. Modelling method "
    "coupling 3D potential-field interpolation and geological rules",
    "Physics of the Earth and Planetary Interiors 171, 147–157",
)  # fmt: skip
CALDWELL = Source(
    ("Caldwell", "Bibby", "Brown"), 2004, "The magnetotelluric phase tensor",
    f"{_GJI} 158, 457–469", "10.1111/j.1365-246X.2004.02281.x",
)  # fmt: skip
CHRISTIANSEN = Source(
    ("Christiansen", "Auken"), 2012, "A global measure for depth of investigation",
    "Geophysics 77, WB171–WB177", "10.1190/geo2011-0393.1",
)  # fmt: skip
COHN = Source(
    ("Cohn", "Ghahramani", "Jordan"), 1996, "Active learning with statistical models",
    "Journal of Artificial Intelligence Research 4, 129–145", "10.1613/jair.295",
)  # fmt: skip
DEY = Source(
    ("Dey", "Morrison"), 1979,
    "Resistivity modelling for arbitrarily shaped two-dimensional structures",
    "Geophysical Prospecting 27, 106–136",
)  # fmt: skip
EMPYMOD = Source(
    ("Werthmüller",), 2017,
    "An open-source full 3D electromagnetic modeler for 1D VTI media in Python: empymod",
    "Geophysics 82, WB9–WB19", "10.1190/geo2016-0626.1",
)  # fmt: skip
FARQUHARSON = Source(
    ("Farquharson", "Oldenburg"), 1998,
    "Non-linear inversion using general measures of data misfit and model structure",
    f"{_GJI} 134, 213–227", "10.1046/j.1365-246x.1998.00555.x",
)  # fmt: skip
GEMPY = Source(
    ("de la Varga", "Schaaf", "Wellmann"), 2019,
    "GemPy 1.0: open-source stochastic geological modeling and inversion",
    "Geoscientific Model Development 12, 1–32", "10.5194/gmd-12-1-2019",
)  # fmt: skip
HAYLEY = Source(
    ("Hayley", "Bentley", "Gharibi", "Nightingale"), 2007,
    "Low temperature dependence of electrical resistivity: implications for near surface "
    "geophysical monitoring",
    "Geophysical Research Letters 34, L18402",
)  # fmt: skip
LABRECQUE = Source(
    ("LaBrecque", "Yang"), 2001,
    "Difference inversion of ERT data: a fast inversion method for 3-D in situ monitoring",
    "Journal of Environmental and Engineering Geophysics 6, 83–89",
)  # fmt: skip
LAJAUNIE = Source(
    ("Lajaunie", "Courrioux", "Manuel"), 1997,
    "Foliation fields and 3D cartography in geology: principles of a method based on potential "
    "interpolation",
    "Mathematical Geology 29, 571–584", "10.1007/BF02775087",
)  # fmt: skip
MACKAY = Source(
    ("MacKay",), 1992, "Bayesian interpolation",
    "Neural Computation 4, 415–447", "10.1162/neco.1992.4.3.415",
)  # fmt: skip
MARE2DEM = Source(
    ("Key",), 2016,
    "MARE2DEM: a 2-D inversion code for controlled-source electromagnetic and magnetotelluric data",
    f"{_GJI} 207, 571–588", "10.1093/gji/ggw290",
)  # fmt: skip
MODEM = Source(
    ("Kelbert", "Meqbel", "Egbert", "Tandon"), 2014,
    "ModEM: a modular system for inversion of electromagnetic geophysical data",
    "Computers & Geosciences 66, 40–53", "10.1016/j.cageo.2014.01.010",
)  # fmt: skip
MOSER = Source(
    ("Moser",), 1991, "Shortest path calculation of seismic rays",
    "Geophysics 56, 59–67", "10.1190/1.1442958",
)  # fmt: skip
OCCAM = Source(
    ("Constable", "Parker", "Constable"), 1987,
    "Occam's inversion: a practical algorithm for generating smooth models from electromagnetic "
    "sounding data",
    "Geophysics 52, 289–300", "10.1190/1.1442303",
)  # fmt: skip
OCCAM_2D = Source(
    ("deGroot-Hedlin", "Constable"), 1990,
    "Occam's inversion to generate smooth, two-dimensional models from magnetotelluric data",
    "Geophysics 55, 1613–1624",
)  # fmt: skip
OLDENBURG = Source(
    ("Oldenburg", "Li"), 1994, "Inversion of induced polarization data",
    "Geophysics 59, 1327–1341", "10.1190/1.1443692",
)  # fmt: skip
OLIVER = Source(
    ("Oliver", "He", "Reynolds"), 1996, "Conditioning permeability fields to pressure data",
    "5th European Conference on the Mathematics of Oil Recovery",
)  # fmt: skip
PYGIMLI = Source(
    ("Rücker", "Günther", "Wagner"), 2017,
    "pyGIMLi: an open-source library for modelling and inversion in geophysics",
    "Computers & Geosciences 109, 106–123", "10.1016/j.cageo.2017.07.011",
)  # fmt: skip
ROMANO = Source(
    ("Romano", "Patterson", "Candès"), 2019, "Conformalized quantile regression",
    "Advances in Neural Information Processing Systems 32",
)  # fmt: skip
SLATER = Source(
    ("Slater", "Binley", "Daily", "Johnson"), 2000,
    "Cross-hole electrical imaging of a controlled saline tracer injection",
    "Journal of Applied Geophysics 44, 85–102", "10.1016/S0926-9851(00)00002-1",
)  # fmt: skip
STATIC_SHIFT = Source(
    ("deGroot-Hedlin",), 1991, "Removal of static shift in two dimensions by regularized inversion",
    "Geophysics 56, 2102–2106", "10.1190/1.1443022",
)  # fmt: skip
VIEZZOLI = Source(
    ("Viezzoli", "Christiansen", "Auken", "Sørensen"), 2008,
    "Quasi-3D modeling of airborne TEM data by spatially constrained inversion",
    "Geophysics 73, F105–F113", "10.1190/1.2895521",
)  # fmt: skip
WAIT = Source(
    ("Wait",), 1954, "On the relation between telluric currents and the Earth's magnetic field",
    "Geophysics 19, 281–289", "10.1190/1.1437994",
)  # fmt: skip
WAXMAN = Source(
    ("Waxman", "Smits"), 1968, "Electrical conductivities in oil-bearing shaly sands",
    "Society of Petroleum Engineers Journal 8, 107–122", "10.2118/1863-A",
)  # fmt: skip
WELLMANN = Source(
    ("Wellmann", "Regenauer-Lieb"), 2012,
    "Uncertainties have a meaning: information entropy as a quality measure for 3-D geological "
    "models",
    "Tectonophysics 526–529, 207–216", "10.1016/j.tecto.2011.05.001",
)  # fmt: skip
