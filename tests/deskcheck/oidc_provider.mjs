// A real OpenID provider. It asks for no password, and a login such as "ada+ml+evals" names a person and their groups.

import Provider from "oidc-provider";

const [port, callback] = process.argv.slice(2);
const groupsOf = new Map();

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "deskcheck", client_secret: "only-for-tests", redirect_uris: [callback] }],
  claims: { profile: ["preferred_username"], groups: ["groups"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub, groups: groupsOf.get(sub) }) }),
});

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) return next();
  if (!context.query.login) {
    context.body = '<html lang="en"><form><input name="login" aria-label="Login"><button>Continue</button></form>';
    return;
  }
  const [accountId, ...groups] = context.query.login.split("+");
  groupsOf.set(accountId, groups);
  const { params } = await provider.interactionDetails(context.req, context.res);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});

provider.listen(Number(port), "127.0.0.1");
