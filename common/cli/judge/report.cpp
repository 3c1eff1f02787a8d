#include "common/cli/judge/report.hpp"

#include <algorithm>

#include "common/support/error.hpp"
#include "common/support/json.hpp"

namespace hostside::cli {
namespace {

std::string text_in(const Json& record, const char* key) {
  return record.contains(key) && !record[key].is_null() ? record[key].get<std::string>() : "";
}

Json list_in(const Json& record, const char* key) {
  return record.contains(key) ? record[key] : Json::array();
}

Note note_in(const Json& record) {
  Note note{.text = text_in(record, "text"),
            .symbol = text_in(record, "symbol"),
            .text_elsewhere = text_in(record, "text_elsewhere")};
  for (const Json& line : list_in(record, "lines")) {
    note.lines.push_back({line.at("file"), line.at("line")});
  }
  for (const Json& frame : list_in(record, "frames")) note.stack.push_back(frame);
  return note;
}

Finding finding_in(const Json& record) {
  Finding finding{.rule = rule_table.at(record.at("entry")).rule,
                  .why = text_in(record, "why"),
                  .expectation = record.at("rule"),
                  .id = record.at("id")};
  for (const Json& note : list_in(record, "notes")) finding.notes.push_back(note_in(note));
  if (finding.notes.empty()) finding.notes.push_back({finding.name()});
  return finding;
}

/// What the simulator saw explains what a test then measured.
RuleKind rank_of(const Finding& finding) {
  return is_direct(finding) ? RuleKind::mistake : finding.kind();
}

void add_record(Report& report, const Json& record) {
  const std::string type = record.at("type");
  if (type == "finding") {
    const Finding finding = finding_in(record);
    (finding.kind() == RuleKind::warning ? report.warnings : report.findings).push_back(finding);
  }
  if (type == "unchecked") report.unchecked.push_back(record.at("what"));
  if (type == "signal" && !report.crash) {
    report.crash = {record.at("signal"), text_in(record, "address"), note_in(record)};
  }
  if (type == "exit" && !report.exit) report.exit = note_in(record);
  if (type == "stack") report.stacks.push_back(note_in(record));
  if (type == "verdict") report.verdict = record.at("status");
}

}  // namespace

bool is_direct(const Finding& finding) { return finding.kind() < RuleKind::symptom; }

Report parse_report(const std::string& text) {
  Report report;
  // A kill can cut the last line short, so only whole lines count.
  for (const std::string& line : split_lines(text.substr(0, text.rfind('\n') + 1))) {
    try {
      add_record(report, Json::parse(printable(line)));
    } catch (const std::exception&) {
      report.malformed = true;
    }
  }
  // The finding that explains these verdicts ends the test. Any before it is the student's mistake,
  // and likely what led the test astray.
  const bool was_led_astray =
      has({"unsupported", "error"}, report.verdict) && report.findings.size() > 1;
  if (was_led_astray) report.verdict = "failed";
  std::stable_sort(report.findings.begin(), report.findings.end() - (was_led_astray ? 1 : 0),
                   [](const Finding& a, const Finding& b) { return rank_of(a) < rank_of(b); });
  return report;
}

std::vector<TestCase> parse_test_list(const std::string& text) {
  std::vector<TestCase> tests;
  for (const std::string& line : split_lines(text)) {
    if (!line.starts_with('{')) continue;  // stderr comes down the same pipe
    try {
      const Json test = Json::parse(line);
      tests.push_back({test.at("index"), test.at("exercise"), test.at("name"),
                       text_in(test, "read"), list_in(test, "tags").get<Strings>()});
    } catch (const Json::exception&) {
      throw SetupError("A grader listed a test that cannot be read: " + printable(line));
    }
  }
  return tests;
}

}  // namespace hostside::cli
