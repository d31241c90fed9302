from django.urls import path

from deskcheck.accounts import groups, signing_in, single_sign_on, views

urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign_in"),
    path("sign-in/<slug:secret>/", signing_in.sign_in_link, name="sign_in_link"),
    path("sso/", single_sign_on.begin, name="single_sign_on"),
    path("sso/callback/", single_sign_on.finish, name="single_sign_on_done"),
    path("join/<slug:secret>/", signing_in.join, name="join"),
    path("sign-out/", views.sign_out, name="sign_out"),
    path("account/", views.account, name="account"),
    path("account/tokens/", views.add_token, name="add_token"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
    path("people/", views.people, name="people"),
    path("people/<int:user_id>/", views.change_person, name="change_person"),
    path("people/invitations/<int:invitation_id>/revoke/", views.revoke_invitation, name="revoke_invitation"),
    path("groups/", groups.group_list, name="groups"),
    path("groups/<int:group_id>/", groups.group_page, name="group"),
    path("groups/<int:group_id>/delete/", groups.delete_group, name="delete_group"),
    path("groups/suite/", groups.suite_privacy, name="suite_privacy"),
]
