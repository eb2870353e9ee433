"""A real MT profile: the southern row of the USGS survey of the Gabbs Valley region, Nevada."""

from pathlib import Path

from geonb.examples.download import download
from geonb.examples.folders import lacking, warn_of_changes, write_new

ADDRESS = (
    "https://raw.githubusercontent.com/MTgeophysics/mtpy_data/"
    "569eda02d66b4142068622d69104c19795b3d3a5/mtpy_data/data/grid/"
)
DIGESTS = {
    "gv100.edi": "da330ea01c58e6b02e3f255e44eb7af7c98a22aa2a56dde9219b7f75494f8479",
    "gv101.edi": "21087f43ee7de1c55f21312d0a57c25278e412978cb5a5a7ac20a954d50982f6",
    "gv102.edi": "8ca6d13944afedb288f4906c87230f3fa23224a6676bf107a3f1c11c83c162f4",
    "gv103.edi": "f026f4638459bd31a556a2deb9771d6933e798c90310b5cb795341bcc92ea838",
    "gv104.edi": "34a3183c563e787762076cfb23c6104509e6fcd724ad2aec3beb22f675d4fdee",
    "gv105.edi": "23bb19e33983fc4e3e9a3e55bcf0e8fbebdbadde4060eabaf150acf138ff236f",
    "gv106.edi": "49ab216b3bf771edd7d55bb8a72282cbe2ba1fb00056c8386f267933064117ab",
    "gv107.edi": "b2571ef3df94b832bf0b08cc114cef4beca7b785b8d3dba7331e39050f7a3e2e",
}
# In a subfolder, because reading a survey remarks on any other file among the EDI files.
_CREDIT_FILE = "credit/README.txt"
_CREDIT = f"""\
Stations gv100 to gv107, the southern row of a survey of 59 broadband MT stations.

Credit: Peacock, J. R., Siler, D. L., Dean, B., Zielinski, L., 2021, Magnetotelluric Data from
Gabbs Valley Region, Nevada, 2020: U.S. Geological Survey data release,
https://doi.org/10.5066/P9GZ9Z56

Licence: public domain, as a work of the U.S. Geological Survey, which gives no warranty.

The files are unchanged copies of those in MTpy's example data (MIT licence), at
{ADDRESS}
"""


def mt_survey(folder: Path | str = "gabbs_valley") -> Path:
    """Download the EDI files of a real broadband profile in Nevada, and return the folder.

    Eight stations (140 kB) span 57 km from west to east. They are public-domain data of the U.S.
    Geological Survey (Peacock et al. 2021, doi:10.5066/P9GZ9Z56); `credit/README.txt` in the
    folder says how to cite them. Only missing files are downloaded, and none is written unless
    all arrive intact. A file that exists with other content is left as it is, with a warning.
    """
    folder = Path(folder)
    files = {name: download(ADDRESS + name, DIGESTS[name]) for name in lacking(folder, DIGESTS)}
    write_new(folder, {_CREDIT_FILE: _CREDIT.encode()} | files)
    warn_of_changes(folder, DIGESTS)
    return folder
