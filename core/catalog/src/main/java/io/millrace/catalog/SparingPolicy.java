package io.millrace.catalog;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses what to merge in a span that a live stream has filled. Any merge makes Druid load all of
 * the span again, so there is at most one as a rule, and large files take no part in it.
 *
 * @param streamed those of {@code all} that may be merged
 */
record SparingPolicy(List<Served> streamed, List<Served> all, int maxRows) {
  /** Late events come with each epoch, so a span must be idle this many times the usual wait. */
  static final int QUIETER = 16;

  /** A merge must save this many files, for each full segment that is loaded again unchanged. */
  private static final int WORTHWHILE = 16;

  /** The files to merge once no more are expected, if that pays. */
  Optional<List<Served>> toSettle() {
    if (!hasDoubled()) {
      return Optional.empty();
    }
    if (2 * repeatedRows() >= rows(all)) {
      return Optional.of(streamed);
    }
    List<Served> small = small();
    double bystanders = (double) (rows(all) - rows(small)) / maxRows;
    return Optional.of(small).filter(files -> saved(files) >= WORTHWHILE * Math.max(1, bystanders));
  }

  /** The small files, if they are too many to wait. */
  Optional<List<Served>> crowd() {
    return streamed.size() < Compaction.MOST_WAITING
        ? Optional.empty()
        : Optional.of(small()).filter(files -> files.size() >= Compaction.MOST_WAITING);
  }

  /** Whether most rows have come since the span last settled. */
  private boolean hasDoubled() {
    long settledAt =
        streamed.stream()
            .map(Compaction::lineage)
            .filter(Lineage::settled)
            .mapToLong(Lineage::appendedAt)
            .max()
            .orElse(Long.MIN_VALUE);
    List<Served> since =
        streamed.stream()
            .filter(each -> Compaction.lineage(each).appendedAt() > settledAt)
            .toList();
    return 2 * rows(since) > rows(streamed);
  }

  /** All but those that are half full, or are larger than the smaller ones together. */
  private List<Served> small() {
    List<Served> files = largestFirst();
    long left = rows(files);
    int first = 0;
    while (first < files.size() && 2L * files.get(first).file().rows() > Math.min(left, maxRows)) {
      left -= files.get(first++).file().rows();
    }
    return files.subList(first, files.size());
  }

  /**
   * A guess at the rows that would roll up. Where a file's events have repeated their keys, a
   * larger file of the same times will have those keys too.
   */
  private long repeatedRows() {
    RangeSet<Long> covered = TreeRangeSet.create();
    long repeated = 0;
    for (Served each : largestFirst()) {
      SegmentFile file = each.file();
      if (file.events() >= 2L * file.rows() && covered.encloses(file.rowTimes().range())) {
        repeated += file.rows();
      }
      covered.add(file.rowTimes().range());
    }
    return repeated;
  }

  private List<Served> largestFirst() {
    return streamed.stream().sorted(Comparator.comparingInt(each -> -each.file().rows())).toList();
  }

  private long saved(List<Served> files) {
    return files.size() - LongMath.divide(rows(files), maxRows, RoundingMode.CEILING);
  }

  private static long rows(List<Served> files) {
    return files.stream().mapToLong(each -> each.file().rows()).sum();
  }
}
