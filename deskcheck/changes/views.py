from django.http import HttpResponse
from django.shortcuts import render

from benchmark.access import Can, Request, requires
from benchmark.views import lists
from deskcheck.changes.models import Change


@requires(Can.ADMINISTER)
def change_list(request: Request) -> HttpResponse:
    changes = lists.search(request, Change.objects.all(), "who", "action", "subject", "details")
    filters = [
        lists.choice(
            request, name, label, Change.objects.order_by(name).values_list(name, flat=True).distinct()
        )
        for name, label in (("who", "Who"), ("action", "Action"))
    ]
    changes = changes.filter(**{each.name: each.chosen for each in filters if each.chosen})
    return render(request, "changes/list.html", {"page": lists.page_of(request, changes), "filters": filters})
