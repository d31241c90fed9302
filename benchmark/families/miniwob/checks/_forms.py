from benchmark.taskfile.forms import Form, Typed


class PassMark(Typed):
    pass_mark: float = 1


FORMS = {
    "check_miniwob_reward": Form(
        "The MiniWoB++ page scores the attempt itself, and 1 is full marks", PassMark
    )
}
