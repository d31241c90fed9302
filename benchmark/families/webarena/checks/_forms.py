from benchmark.families.webarena.checks.page_image_query import ImageQueryRules
from benchmark.families.webarena.checks.url_match import UrlRules
from benchmark.families.webarena.rules import TextRules
from benchmark.taskfile.forms import Form, Typed


class Reason(Typed):
    reason: str | None = None
    question: str = ""


FORMS = {
    "infeasible": Form("The task cannot be done", Reason),
    "page_image_query": Form("A picture on the page is like this one", ImageQueryRules),
    "program_html": Form("The page shows the wanted text", TextRules),
    "string_match": Form("The answer has the wanted content", TextRules),
    "url_match": Form("The browser is at the wanted address", UrlRules),
}
