package io.millrace.catalog;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeRangeSet;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where some events were read: in files, and at offsets of a stream.
 *
 * @param files hashes of their names, since a job may read a hundred thousand
 */
public record Inputs(Set<Long> files, List<Offsets> offsets) {
  public static final Inputs NONE = new Inputs(Set.of(), List.of());

  /** Stands for any input that has no name of its own, such as a query or text in a spec. */
  static final long UNNAMED = 0;

  /** One partition of one topic. A later topic of the same name has another id. */
  public record Partition(String topic, String topicId, int number) {}

  /** The offsets from one up to just before another. */
  public record Offsets(Partition partition, long from, long next) {}

  /** Where an event has no place that could be read again. */
  public static Inputs unnamed() {
    return new Inputs(Set.of(UNNAMED), List.of());
  }

  /** Only a path or a URI means the same to every job. */
  public static Inputs ofFiles(Collection<String> names) {
    return new Inputs(
        names.stream()
            .map(name -> name.startsWith("/") || name.contains("://") ? hash(name) : UNNAMED)
            .collect(Collectors.toSet()),
        List.of());
  }

  public static Inputs ofOffsets(Partition partition, long from, long next) {
    return new Inputs(
        Set.of(), from < next ? List.of(new Offsets(partition, from, next)) : List.of());
  }

  public static long hash(String text) {
    return Hashing.farmHashFingerprint64().hashUnencodedChars(text).asLong();
  }

  /** All of their files, and each partition from the first of their offsets to the last. */
  public static Inputs spanning(Iterable<Inputs> all) {
    Set<Long> files = new HashSet<>();
    Map<Partition, Offsets> spans = new LinkedHashMap<>();
    for (Inputs each : all) {
      files.addAll(each.files);
      for (Offsets range : each.offsets) {
        spans.merge(
            range.partition,
            range,
            (a, b) -> new Offsets(a.partition, Math.min(a.from, b.from), Math.max(a.next, b.next)));
      }
    }
    return new Inputs(files, List.copyOf(spans.values()));
  }

  public boolean isEmpty() {
    return files.isEmpty() && offsets.isEmpty();
  }

  public boolean overlaps(Inputs other) {
    return !common(other).isEmpty();
  }

  public Inputs common(Inputs other) {
    List<Offsets> both = new ArrayList<>();
    for (Offsets own : offsets) {
      for (Offsets theirs : other.offsets) {
        long from = Math.max(own.from, theirs.from);
        long next = Math.min(own.next, theirs.next);
        if (from < next && own.partition.equals(theirs.partition)) {
          both.add(new Offsets(own.partition, from, next));
        }
      }
    }
    return new Inputs(Set.copyOf(Sets.intersection(files, other.files)), both);
  }

  public Inputs minus(Inputs other) {
    List<Offsets> left = new ArrayList<>();
    for (Offsets own : offsets) {
      RangeSet<Long> rest = TreeRangeSet.create(List.of(Range.closedOpen(own.from, own.next)));
      other.offsets.stream()
          .filter(theirs -> theirs.partition.equals(own.partition))
          .forEach(theirs -> rest.remove(Range.closedOpen(theirs.from, theirs.next)));
      rest.asRanges()
          .forEach(
              range ->
                  left.add(
                      new Offsets(own.partition, range.lowerEndpoint(), range.upperEndpoint())));
    }
    return new Inputs(Set.copyOf(Sets.difference(files, other.files)), left);
  }
}
