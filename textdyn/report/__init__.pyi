from .model import Chart as Chart, Report as Report, Section as Section
from .renderers.csv import render_csv as render_csv
from .renderers.html import render_fragment as render_fragment, render_html as render_html
from .renderers.json import render_json as render_json
from .renderers.terminal import render_text as render_text
from .writing import write_files as write_files
