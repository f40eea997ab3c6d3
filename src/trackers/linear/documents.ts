import { PAGE_SIZE } from "../pages.js";

const PAGE = `first: ${PAGE_SIZE}, after: $after`;
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const PERSON = "{ id displayName }";
const LINKED = "{ identifier title }";
const COMMENT = `id body createdAt editedAt user ${PERSON} externalUser ${PERSON}`;

/** Every request that is made of Linear. All text from elsewhere travels in variables. */
export const DOCUMENTS = {
  viewer: `query { viewer ${PERSON} }`,
  user: "query ($id: String!) { user(id: $id) { email active guest app } }",
  issue: `query ($id: String!, $label: String!) { issue(id: $id) {
    identifier url title description createdAt archivedAt trashed state { type }
    creator ${PERSON} externalUserCreator ${PERSON} assignee { id } delegate { id }
    labels(filter: { name: { eqIgnoreCase: $label } }) { nodes { id } }
    parent ${LINKED}
    children(first: 25) { nodes ${LINKED} }
    relations(first: 25) { nodes { type relatedIssue ${LINKED} } }
    inverseRelations(first: 25) { nodes { type issue ${LINKED} } }
  } }`,
  history: `query ($id: String!, $after: String) { issue(id: $id) { list: history(${PAGE}) { ${PAGE_INFO} nodes {
    id createdAt updatedAt actor ${PERSON} addedLabelIds toAssigneeId toDelegate { id }
    toTitle updatedDescription descriptionUpdatedBy ${PERSON}
  } } } }`,
  comments: `query ($id: String!, $after: String) {
    issue(id: $id) { list: comments(${PAGE}) { ${PAGE_INFO} nodes { ${COMMENT} } } }
  }`,
  issues: `query ($filter: IssueFilter!, $after: String) {
    issues(filter: $filter, ${PAGE}) { ${PAGE_INFO} nodes { identifier updatedAt } }
  }`,
  teams: `query ($keys: [String!]) { teams(filter: { key: { in: $keys } }, first: ${PAGE_SIZE}) { nodes { key } } }`,
  states: `query ($id: String!, $name: String!) { issue(id: $id) {
    id state { id } team { states(filter: { name: { eqIgnoreCase: $name } }) { nodes { id } } }
  } }`,
  move: `mutation ($id: String!, $stateId: String!) { result: issueUpdate(id: $id, input: { stateId: $stateId }) { success } }`,
  createComment: `mutation ($id: String!, $body: String!) {
    commentCreate(input: { issueId: $id, body: $body }) { comment { ${COMMENT} } }
  }`,
  editComment: `mutation ($id: String!, $body: String!) { result: commentUpdate(id: $id, input: { body: $body }) { success } }`,
} as const;
