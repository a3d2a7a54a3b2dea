package packed

// phrases is the dictionary: pieces of the revisions that are written most often. It is a part of the stored format,
// and must never change. A field that it lacks just takes a few bytes more.
const phrases = `{"format":2,"op":"","at":"20","state":{"quota":{"until":"20","used":1}}}{"topic":{"to":{"platform":"","channel":""},"request_id":"` +
	`","sends":1,"at":"20","delivered":true,"coordinate":"msg_"},"effects":[{"n":0,"event":{"type":"countersign.v1.notifier.delivered",` +
	`"data":{"owner":"","kind":"requested","notice_id":""}}}]}{"callback":{"resolution":{"id":"","callback":"","state":"pending",` +
	`{"name":"","kind":"operator","roles":[""],"email":"","created_at":"20","revision":1,"added_by":"admin","token_sha256":"` +
	`","generation":1,"used_on":"20","links":[{"sha256":"","expires_at":"20"}],"logins":[{"sha256":"countersign.v1.identity.logged_in"` +
	`{"task":{"id":"task.","account":{},"holder":""}}}{"spent":{"permit":"","lineage_id":"{"page":{"budget":"","number":1,"entries":[` +
	`{"committed":{"principal":"host","task":"","model":"","at":"20","amount":"0.00"}}]}}}"countersign.v1.replanner.call_settled"` +
	`"deposit":"0.0","period":"20","usage":{"input_token":"","output_token":"","cache_read_token":"` +
	`{"lineage":{"id":"","owner":"host","state":"active","revision":1,"created_at":"20","updated_at":"20","task_key":"task.","budget":"` +
	`","catalogue":"","policy":"","task_fingerprint":"","max_attempts":8,"max_replans":4,"account":{},"head":"","begun":[{"entry":` +
	`{"json":{"at":"20","by":"host","choice":{"budget_revision":1,"expected":"0.","fingerprints":{"catalogue":"","plan":"","policy":"` +
	`","requirements":"","task":""},"maximum":"0.","plan_id":"","scope_revision":0},"committed":"0","lineage_id":""}},"reasoning":` +
	`{"json":{"plan":{"id":"","root":"","nodes":[{"id":"","role":"primary","candidate":"","usage":{"request":"1"},"outcomes":[{"code":` +
	`"success","probability":"0.9"},{"code":"execution_failed","probability":"0."},{"code":"validation_failed","probability":"0."},` +
	`{"code":"candidate_unavailable","probability":"0."}],"prices":{"request":{"amount":"0."}},"cost":"0.","chance":"1"}],"expected":"` +
	`"},"why":" was the one proposal that qualified.","selection":{"selected":"","currency":"USD","ranked":[{"id":""}],"rejected":[]},` +
	`"arithmetic":{"currency":"USD","budget":"","committed":"0","remaining":"","expected_total":"","maximum_total":"` +
	`","expected_increment":"0","path_increment":"0"}}},"keyed":{"key":"","input":""}}],"current":{"plan_id":"","scope_revision":0,` +
	`"budget_revision":1,"fingerprints":{"plan":""},"by":"host","entries":"","limit":"","ceiling":"","status":"authorized","next":"` +
	`","permits":[{"id":"","node":"","expires_at":"20"}]}}},"effects":[{"n":0,"event":{"type":"countersign.v1.replanner.dispatched",` +
	`"data":{"owner":"host","by":"host","state":"active","revision":2,"head":"","budget":"","authority":"authorized","plan_id":"` +
	`{"allowance":{"owner":"","meters":[{"id":"","actions":[""],"sum":"","per_ms":86400000,"uses":[{"at":1,"n":1,"total":"` +
	`"action":"","ruleset":"","ruleset_revision":1,"rule":{"ruleset":"","revision":1,"line":1,"text":"","reason":""},"judged":{"opened":` +
	`{"ruling":"ask","proof":{"key":"","expires_at":"20"resume_by":"20"rule_line":"data_subject":"","teams":[""],"role":"erased_at":"20` +
	`{"format":2,"op":"","at":"20","state":{"slot":{"id":"slot.","channel":"","drafted":"","claimed":""}}}` +
	`{"format":2,"op":"","at":"20","state":{"filing":{"approval_id":"","obligation_id":"","epoch":1,"answered":true,"likenesses":["","` +
	`"],"endorsed":true}}}"]}},"effects":[{"n":1,"work":{"to":"approval","type":"question","body":{"id":"","revision":1,"from":"delivery",` +
	`"origin":"draft","owner":"agent","kind":"review","title":"Send this message to ?","content":{"obligation_id":"","epoch":1,` +
	`"destination":{"platform":"","channel":""},"subject":"","text":""},"quorum":1,"priority":"P2","edits":{"subject":{"optional":true,` +
	`"max_chars":200},"text":{"multiline":true,"max_bytes":65536}}},"unhurried":true}}]}` +
	`{"format":2,"op":"","at":"20","state":{"obligation":{"id":"","version":1,"owner":"agent","slot_id":"slot.","state":"drafted",` +
	`"direction":"we_owe_them","counterparty":"","state":"approved","direction":"we_owe_them","created_at":"20Z","updated_at":"20Z",` +
	`"draft":{"epoch":1,"subject":"","text":{"json":""},"sha256":"","likeness":"","priority":"P2","approval_id":"` +
	`","title":"Send this message to ?","quorum":1},"decision":{"id":"","verdict":"approve","by":"admin","at":"20Z","nonce":"","epoch":1,` +
	`"signers":["admin"]},"snapshot":{"kind":"draft_sent","obligation_id":"","decision_id":""},"claim":{"state":"dispatching",` +
	`"by":"delivery","at":"20Z","reference":"","began_at":"20Z","deadline":"20Z","token":"","key_sha256":""},"receipt":{"id":"` +
	`","coordinate":"msg_"},"claim":{"state":"delivered","notices":[{"id":"","kind":"filed","text":"[P2] A draft to \"` +
	`\" is waiting for an operator: request , obligation , epoch 1, sha256 .","at":"20Z"}]}},"effects":[{"n":0,"event":{"type":` +
	`"countersign.v1.delivery.filed","subject":"","data":{"owner":"agent","by":"agent","state":"drafted","authority_ref":"","epoch":1,` +
	`"draft_sha256":"","platform":""}}},{"n":2,"work":{"to":"notifier","type":"notice","body":{"id":"Z","obligation_id":"","request_id":"` +
	`","owner":"agent","about":{"platform":""}},"unhurried":true}}]}","claim":"claimed"}}},{"n":1,"event":{"type":` +
	`"countersign.v1.delivery.dispatching","subject":"","claim":"dispatching"}}}]}","claim":"delivered"}}}]}` +
	`","version":1,"kind":"review","requester":"delivery","origin":"draft","title":"Send this message to ?","content":{"json":` +
	`{"obligation_id":""}},"priority":"P2","quorum":1,"on_behalf_of":"agent","editable":true,"edit_limits":{"subject":` +
	`"}}},{"n":1,"work":{"to":"delivery","type":"answer","body":{"id":"","state":"approved","digest":"","decision":{"id":"` +
	`","ordinal":1,"revision":1,"state":"pending","digest":"","lone":true,"origin":"draft","present":"one","opened":1,"created_at":"20` +
	`{"run":{"id":"","version":1,"owner":"agent","key":"","session":"","checkpoint":{"json":},"revision":1,"active_at":"20` +
	`"countersign.v1.approval.expired","subject":"","data":{"owner":"agent","state":"expired","kind":"approve","authority_ref":"` +
	`","related_ref":"decision:expired","run_id":"","state":"rejected","state":"cancelled","cancellation":{"by":"","comment":"` +
	`{"format":2,"op":"","at":"20Z","state":{"request":{"id":"","version":1,"kind":"approve","requester":"agent","title":"?","content":` +
	`{"json":"},"timeout_ms":86400000,"quorum":1,"run_id":"","ordinal":1,"key":"","fingerprint":"","state":"pending","digest":"` +
	`","created_at":"20Z","deadline":"20Z"},"run":{"id":"","version":1,"owner":"agent","lone":true,"present":"one","open":[{"id":"` +
	`","version":1,"state":"pending"}],"opened":1,"created_at":"20Z"}},"effects":[{"n":0,"event":{"type":` +
	`"countersign.v1.approval.requested","subject":"","data":{"owner":"agent","state":"pending","kind":"approve","authority_ref":"` +
	`","related_ref":"decision:pending","run_id":"","digest":"","quorum":1,"deadline":"20Z"}}},{"n":1,"event":{"type":` +
	`"countersign.v1.approval.run_paused","subject":"","data":{"owner":"agent","state":"awaiting_human","authority_ref":"` +
	`Z","votes":[{"verdict":"approve","by":"admin","at":"20Z","nonce":""}],"resolved_at":"20Z","taken":{"key_sha256":"` +
	`","version":2,"state":"approved"}],"opened":1,"created_at":"20Z","ended":"completed","ended_at":"20Z"}},"effects":[{"n":0,"event":` +
	`{"type":"countersign.v1.approval.resumed","subject":"","data":{"owner":"agent","by":"agent","state":"approved","kind":"approve",` +
	`"authority_ref":"","related_ref":"decision:approved","run_id":"","quorum":1,"signers":["admin"],"deadline":"20Z","decision_id":"` +
	`","outcome":"approved"}}},{"n":1,"event":{"type":"countersign.v1.approval.run_ended","subject":"","data":{"owner":"agent",` +
	`"by":"agent","state":"completed","authority_ref":"`
