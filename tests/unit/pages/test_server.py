import subprocess
import sys

from tests.support.browser import ROOT


def test_importing_app_does_not_import_pandas():
    code = "import sys, app; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
