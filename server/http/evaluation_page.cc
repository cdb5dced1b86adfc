#include "server/http/evaluation_page.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "api/json.h"
#include "base/status.h"
#include "engine/records/sha256.h"
#include "server/http/assets.h"

namespace maitre {
namespace {

// clients/dashboard/src/main.ts looks for the element "evaluation".
constexpr absl::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'sha256-$0'; script-src 'sha256-$1'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Evaluation $2 · Maitre</title>
<style>$3</style>
</head>
<body>
<noscript>The figures are drawn with JavaScript.</noscript>
<script type="application/json" id="evaluation">$4</script>
<script>$5</script>
</body>
</html>
)";

std::string PolicyHash(absl::string_view text) {
  const Sha256::Digest digest = Sha256::Of(text);
  return absl::Base64Escape(std::string(digest.begin(), digest.end()));
}

}  // namespace

absl::StatusOr<std::string> EvaluationPage(const v1::Evaluation& evaluation) {
  ASSIGN_OR_RETURN(const std::string json, ToJsonLine(evaluation));
  const absl::string_view styles = FindAsset("/dashboard.css").value().bytes;
  const absl::string_view script = FindAsset("/dashboard.js").value().bytes;
  // With no "<", nothing in the data can end its element.
  return absl::Substitute(kPage, PolicyHash(styles), PolicyHash(script), evaluation.id(), styles,
                          absl::StrReplaceAll(json, {{"<", "\\u003c"}}), script);
}

}  // namespace maitre
