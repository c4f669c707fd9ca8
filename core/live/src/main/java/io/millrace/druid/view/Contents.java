package io.millrace.druid.view;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A segment's parts at one moment. Snapshots share it until the segment changes. */
final class Contents extends Shared {
  /** Up to this many rows are rolled up for each query, so that they count as in their file. */
  private static final int FEW_ROWS = 20_000;

  final SegmentColumns columns;
  final long events;
  private final Resources resources;
  private final List<Part> parts;
  private final Supplier<List<Part>> shown = Suppliers.memoize(this::rollUpIfFew);
  private volatile @Nullable Part rolledUp;

  Contents(Resources resources, SegmentColumns columns, List<Part> parts) {
    this.resources = resources;
    this.columns = columns;
    this.parts = List.copyOf(parts);
    parts.forEach(Shared::retain);
    events = sources().mapToLong(block -> block.events).sum();
  }

  List<Part> parts() {
    return shown.get();
  }

  /** The same, with only some of the blocks. */
  Contents only(Predicate<StoredBlock> picked) {
    List<Part> kept = new ArrayList<>();
    for (Part part : parts) {
      List<StoredBlock> blocks = part.members.stream().filter(picked).toList();
      if (blocks.size() == part.members.size()) {
        part.retain();
        kept.add(part);
      } else if (!blocks.isEmpty()) {
        kept.add(new Part(resources, blocks));
      }
    }
    Contents some = new Contents(resources, columns, kept);
    kept.forEach(Shared::release);
    return some;
  }

  @Override
  void free() {
    parts.forEach(Shared::release);
    Stream.ofNullable(rolledUp).forEach(Shared::release);
  }

  private List<Part> rollUpIfFew() {
    if (!columns.rollUp()
        || parts.stream().mapToLong(part -> part.rows).sum() > FEW_ROWS
        || sources().limit(2).count() < 2
        || !resources.fitWhole(parts, columns)) {
      return parts;
    }
    retain();
    try {
      Part whole = Part.rewriting(parts);
      rolledUp = whole;
      return List.of(whole);
    } finally {
      release();
    }
  }

  private Stream<StoredBlock> sources() {
    return parts.stream().flatMap(part -> part.sources.stream());
  }
}
