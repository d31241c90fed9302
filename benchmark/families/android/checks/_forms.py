from benchmark.taskfile.forms import Form, Typed

FORMS = {"check_androidworld_score": Form("AndroidWorld's own check passed", Typed)}
