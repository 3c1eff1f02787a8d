#pragma once

#include "common/tools/timeline/lanes.hpp"

namespace hostside::cli {

/// The words of a drawing, as HTML. Ask for the rows in order: a caption may depend on those above.
class Captions {
 public:
  Captions(const AnnotatedTrace& run, const Lanes& lanes, const std::vector<Row>& rows);

  std::string of_lane(const Lanes::Lane& lane);
  std::string of_row(const Row& row);

 private:
  std::string of_step(const Trace::Step& step) const;
  std::string of_function(const Trace::Step& first_step) const;
  std::string of_fold(const Row& row) const;
  std::string effect_of(const Trace::Step& step) const;
  std::string context_stacks_after(const Row& row);
  std::string chip_for(const Trace::Context& context);

  const AnnotatedTrace& run_;
  const Lanes& lanes_;
  bool has_several_contexts_ = false;
  bool has_several_files_ = false;
  std::map<int, Trace::ContextStack> stacks_shown_;  ///< by thread
  std::map<std::string, std::size_t> own_contexts_;  ///< their numbers, by handle
};

/// What stands in a piece of work's box.
std::string label_of_work(const Trace::Work& work);

/// A finding in full, and in one line.
std::string remark_html(const Remark& remark);
std::string note_html(const Remark& remark, std::size_t note);

}  // namespace hostside::cli
