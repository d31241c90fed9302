from django.urls import path, re_path

from benchmark.pages import blobs, episodes, runs, solve, suites, tasks
from benchmark.runs.preparation.views import prepare_suite

urlpatterns = [
    path("tasks/", tasks.task_list, name="tasks"),
    path("tasks/schema.json", tasks.task_schema, name="task_schema"),
    path("tasks/<int:task_id>/", tasks.task_page, name="task"),
    path("tasks/<int:task_id>/solve/", solve.solve, name="solve"),
    path("tasks/<int:task_id>/download/", tasks.download, name="download_task"),
    path("next/", solve.solve_next, name="solve_any"),
    path("suites/<str:suite_name>/", suites.suite_page, name="suite"),
    path("suites/<str:suite_name>/next/", solve.solve_next, name="solve_next"),
    path("suites/<str:suite_name>/prepare/", prepare_suite, name="prepare_suite"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("episodes/", episodes.episode_list, name="episodes"),
    path("episodes/<int:episode_id>/live/", solve.live, name="live"),
    path("episodes/<int:episode_id>/state/", solve.live_state, name="live_state"),
    path("episodes/<int:episode_id>/finish/", solve.finish, name="finish"),
    path("episodes/<int:episode_id>/restart/", solve.restart, name="restart"),
    path("episodes/<int:episode_id>/hint/", solve.hint, name="hint"),
    path("episodes/<int:episode_id>/present/", solve.present, name="present"),
    re_path(r"^blobs/(?P<name>[0-9a-f]{64}\.[a-z0-9]{1,8})$", blobs.blob, name="blob"),
]
