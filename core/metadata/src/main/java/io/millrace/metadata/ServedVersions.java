package io.millrace.metadata;

import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The version that Druid serves at each instant, given the core partitions that it has. */
final class ServedVersions {
  private final RangeMap<Long, String> versions = TreeRangeMap.create();

  /** A segment without which its version hides nothing, and how many such that version has. */
  record CorePartition(DruidTables.Row row, int of) {}

  ServedVersions(List<CorePartition> present) {
    Multimaps.index(present, each -> List.of(each.row.interval(), each.row.version()))
        .asMap()
        .values()
        .stream()
        .map(List::copyOf)
        .filter(chunk -> chunk.size() == chunk.get(0).of)
        .map(chunk -> chunk.get(0).row)
        .sorted(Comparator.comparing(DruidTables.Row::version))
        .forEach(row -> versions.put(row.interval().range(), row.version()));
  }

  /** Whether higher versions cover the whole of a segment's interval. */
  boolean overshadow(DruidTables.Row row) {
    Range<Long> time = row.interval().range();
    Map<Range<Long>, String> over = versions.subRangeMap(time).asMapOfRanges();
    return TreeRangeSet.create(over.keySet()).encloses(time)
        && over.values().stream().allMatch(version -> version.compareTo(row.version()) > 0);
  }
}
