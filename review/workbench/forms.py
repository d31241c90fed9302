from typing import Any

from django import forms

from review.workbench.eligibility import solvers
from review.workbench.labels import MAX_TEXT
from review.workbench.models import Assignment, Campaign, FailureKind

WEEK_MINUTES = 7 * 24 * 60


class CampaignForm(forms.ModelForm):
    guidelines = forms.CharField(
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 5}),
        help_text="Shown beside every item. Say what counts as done, and what to do when in doubt.",
    )
    members = forms.ModelMultipleChoiceField(
        solvers().order_by("username"),
        label="People",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "people"}),
    )
    lease_minutes = forms.IntegerField(
        label="Minutes to finish an item",
        min_value=1,
        max_value=WEEK_MINUTES,
        initial=30,
        help_text="If someone leaves an item untouched for this long, it is given to someone else.",
    )
    people_per_item = forms.IntegerField(label="People for each item", min_value=1, max_value=20, initial=2)

    class Meta:
        model = Campaign
        fields = [
            "name",
            "guidelines",
            "members",
            "open_to_all",
            "lease_minutes",
            "people_per_item",
            "blind",
            "shows_reasoning",
        ]
        labels = {
            "open_to_all": "Anyone else may join",
            "shows_reasoning": "In a blind review, still show the agent's reasoning",
        }

    def __init__(self, *arguments: Any, solving: bool, **options: Any) -> None:
        super().__init__(*arguments, **options)
        hidden = (
            "others' episodes of a task" if solving else "the agent's name, the verdict and others' labels"
        )
        self.fields["blind"].label = f"Blind: hide {hidden} until the person has voted"
        if self.instance.random_sample:
            self.fields["blind"].label, self.fields["blind"].disabled = "Blind, as every audit is", True
        if solving:
            del self.fields["shows_reasoning"]

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("open_to_all"):
            return
        members, wanted = self.cleaned_data.get("members"), self.cleaned_data.get("people_per_item", 0)
        # Someone who has voted and left still fills their places.
        voters = Assignment.objects.filter(item__campaign=self.instance.pk).exclude(vote="")
        if not members:
            self.add_error("members", "Choose some people, or let anyone join.")
        elif len({each.pk for each in members}.union(voters.values_list("user", flat=True))) < wanted:
            self.add_error("members", f"Each item needs {wanted} people, so choose at least as many.")


Taxonomy: Any = forms.modelformset_factory(FailureKind, fields=["name", "description", "retired"], extra=1)
