#include "cache/inventory.hpp"

#include <algorithm>
#include <tuple>

#include "cache/entry.hpp"

namespace shapejit::cache {
namespace {

/// A host that uses the cache writes to its index hourly. It gets a new one with each boot.
constexpr std::chrono::days foreign_index_lifetime(7);

/// The clocks of a cluster may disagree by so much. A later date is simply wrong.
constexpr std::chrono::hours clock_tolerance(1);

/// False if the file is gone.
bool update_from_file(Record& record, const Folder& folder, Clock::time_point now) {
  const auto status = status_of(folder.entry_path(record.key));
  if (!status) return false;
  const auto bytes = static_cast<std::uint64_t>(status->st_size);
  if (bytes != record.bytes) record = {.key = record.key, .bytes = bytes};
  const auto believed = [&](Clock::time_point time) {
    return time > now + clock_tolerance ? Clock::time_point() : time;
  };
  record.last_used = std::max(believed(record.last_used), believed(modification_time(*status)));
  return true;
}

void remove_if_older(const std::filesystem::path& file, Clock::duration lifetime) {
  const auto status = status_of(file);
  if (status && std::chrono::abs(Clock::now() - modification_time(*status)) > lifetime) {
    remove_file(file);
  }
}

}  // namespace

Inventory::Inventory(const Folder& folder, Patience& patience, std::span<const Record> used)
    : folder_(&folder), index_(folder, patience) {
  // The index is read first, so that a row without a file is one whose file is really gone.
  try {
    for (const Record& record : index_.all()) indexed_[record.key] = record;
  } catch (const IndexError& error) {
    index_error_ = error;
  }
  listing_ = folder.list();
  for (const Record& record : used) entries_[record.key] = record;
  const auto now = Clock::now();
  for (const std::string& key : listing_.keys) {
    if (entries_.contains(key)) continue;
    if (const auto row = indexed_.find(key); row != indexed_.end()) {
      entries_.insert(*row);
    } else if (Record record{.key = key}; update_from_file(record, folder, now)) {
      entries_[key] = record;
    }
  }
}

void Inventory::adopt(std::size_t limit) {
  for (auto& [key, record] : entries_) {
    if (!record.signature.empty()) continue;
    if (limit-- == 0) return;
    try {
      if (const auto entry = read_entry(*folder_, key)) {
        record.signature = entry->key.signature;
        record.cpu = entry->key.cpu;
      }
    } catch (const Error&) {
      continue;  // It stays out of the index until the job that needs it replaces it.
    }
  }
}

void Inventory::refresh() {
  const auto now = Clock::now();
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    entry =
        update_from_file(entry->second, *folder_, now) ? std::next(entry) : entries_.erase(entry);
  }
}

std::vector<Record> Inventory::by_last_use() const {
  std::vector<Record> records;
  records.reserve(entries_.size());
  for (const auto& [key, record] : entries_) records.push_back(record);
  std::ranges::sort(records, std::greater(),
                    [](const Record& record) { return std::tie(record.last_used, record.key); });
  return records;
}

CacheRemoval Inventory::evict(std::uint64_t max_bytes,
                              std::optional<std::chrono::seconds> max_age) {
  CacheRemoval removal;
  std::uint64_t total = 0;
  for (const auto& [key, record] : entries_) total += record.bytes;
  if (total <= max_bytes && !max_age) return removal;

  refresh();
  const auto now = Clock::now();
  total = 0;
  for (const Record& record : by_last_use()) {
    total += record.bytes;
    const auto age = std::chrono::ceil<std::chrono::seconds>(now - record.last_used);
    if (total > max_bytes || (max_age && age > *max_age)) remove(record, removal);
  }
  return removal;
}

CacheRemoval Inventory::remove_all() {
  CacheRemoval removal;
  for (const Record& record : by_last_use()) remove(record, removal);
  for (const auto& file : listing_.temporaries) remove_file(file);  // A live writer starts over.
  return removal;
}

void Inventory::remove_leftovers() const {
  for (const auto& file : listing_.temporaries) remove_if_older(file, temporary_lifetime);
  for (const auto& file : listing_.indexes) {
    const bool ours = file.native().starts_with(index_.path().native());
    if (!ours) remove_if_older(file, foreign_index_lifetime);
  }
}

void Inventory::save() {
  if (!folder_->writable()) return;
  try {
    if (!index_error_) write_changes();
  } catch (const IndexError& error) {
    index_error_ = error;
  }
  if (!index_error_ || index_error_->kind() != IndexError::Kind::damaged) return;
  try {
    index_.reset();
    indexed_.clear();
    write_changes();
  } catch (const IndexError&) {
    return;  // The damage is what is reported, and the next run tries again.
  }
}

void Inventory::remove(const Record& record, CacheRemoval& removal) {
  if (remove_file(folder_->entry_path(record.key))) {
    ++removal.entries;
    removal.bytes += record.bytes;
  }
  entries_.erase(record.key);
}

void Inventory::write_changes() const {
  std::vector<Record> changed;
  for (const auto& [key, record] : entries_) {
    const auto row = indexed_.find(key);
    if (!record.signature.empty() && (row == indexed_.end() || row->second != record)) {
      changed.push_back(record);
    }
  }
  std::vector<std::string> removed;
  for (const auto& [key, row] : indexed_) {
    if (!entries_.contains(key)) removed.push_back(key);
  }
  if (!changed.empty() || !removed.empty()) index_.update(changed, removed);
}

}  // namespace shapejit::cache
