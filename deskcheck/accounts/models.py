import hashlib
import secrets
from datetime import timedelta
from functools import cached_property
from typing import Any, Self

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.access import GRANTS, Can, Role
from vmcontrol.errors import UnknownName


class User(AbstractUser):
    role = models.CharField(max_length=12, choices=Role, default=Role.VIEWER)

    def can(self, ability: Can) -> bool:
        return self.is_active and (self.is_superuser or self.role in GRANTS[ability])

    def closed_suites(self) -> "models.QuerySet[PrivateSuite]":
        """The private suites that are not theirs. Admins, who choose the groups, see every suite."""
        private = PrivateSuite.objects
        return private.none() if self.can(Can.ADMINISTER) else private.exclude(groups__user=self)

    @cached_property
    def hidden_suites(self) -> frozenset[str]:
        return frozenset(self.closed_suites().values_list("name", flat=True))

    @property
    def uses_single_sign_on(self) -> bool:
        return hasattr(self, "identity")


class Identity(models.Model):
    """Who a user is to an OpenID Connect provider, which then decides their role and groups."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_for_each_identity")
        ]


class PrivateSuite(models.Model):
    """It goes by name, so it holds before the suite is imported, in the trash, and if the suite is made again."""

    # In lower case
    name = models.SlugField(max_length=100, unique=True)
    groups = models.ManyToManyField(Group, related_name="private_suites")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def names(cls) -> frozenset[str]:
        return frozenset(cls.objects.values_list("name", flat=True))


class Secret(models.Model):
    """Shown once, when it is made. Only its digest is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        secret = secrets.token_hex(24)
        cls._default_manager.create(digest=_digest(secret), **fields)
        return secret

    @classmethod
    def find(cls, secret: str) -> Self | None:
        return cls._default_manager.filter(digest=_digest(secret)).first()


class OneTimeLink(Secret):
    LIFETIME: timedelta

    class Meta:
        abstract = True

    @classmethod
    def find(cls, secret: str) -> Self | None:
        link = super().find(secret)
        return link if link and timezone.now() < link.created_at + cls.LIFETIME else None

    def use(self) -> bool:
        """False if someone else was first."""
        return self.delete()[0] > 0


class SignInLink(OneTimeLink):
    LIFETIME = timedelta(days=1)
    user = models.ForeignKey(User, models.CASCADE)

    @classmethod
    def path_for(cls, user: User) -> str:
        return reverse("sign_in_link", args=[cls.issue(user=user)])


class Invitation(OneTimeLink):
    LIFETIME = timedelta(days=7)
    role = models.CharField(max_length=12, choices=Role)
    note = models.CharField(max_length=100, blank=True)


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    # It may read and label other people's episodes, so it must never be given to an agent under test.
    reviews = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True)


class SignInAttempt(models.Model):
    """One that failed, or is still being checked."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def first_admin() -> User | None:
    return User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first()


def find_user(username: str) -> User:
    active = User.objects.filter(is_active=True)
    if user := active.filter(username__iexact=username).first():
        return user
    raise UnknownName("user", username, active.values_list("username", flat=True))
