package io.millrace.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.columns.Block;
import io.millrace.columns.Dimension;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import io.millrace.druid.reader.SegmentBlocks;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.partition.ScratchFile;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Merges the rows of stored segments into as few as the row limit allows, rolled up perfectly.
 *
 * @param reserveBytes the room that must stay on the scratch disk
 * @param metrics reads the aggregators of a segment's metadata
 */
public record Rewriter(
    DeepStorage storage,
    Path scratchFolder,
    long reserveBytes,
    Function<JsonNode, Metric> metrics) {
  /** What the rows of one region become. */
  public record Order(Interval region, List<Served> inputs, Regrouping regrouping) {}

  private record Use(int order, List<Interval> intervals) {}

  /** Makes the segments of one order. */
  public interface Output {
    /** Is called for each set of blocks whose columns agree. */
    void write(Order order, ScratchFile scratch, List<EncodedBlock> blocks) throws IOException;
  }

  /** The orders must be in order of time. A file that several of them draw on is fetched once. */
  public void rewrite(List<Order> orders, Output output) throws IOException {
    ListMultimap<SegmentFile, Use> uses =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (int i = 0; i < orders.size(); i++) {
      for (Served input : orders.get(i).inputs) {
        uses.put(input.file(), new Use(i, input.intervals()));
      }
    }
    for (int from = 0, to; from < orders.size(); from = to) {
      Set<SegmentFile> files = new LinkedHashSet<>();
      int last = from;
      for (to = from; to <= last; to++) {
        for (Served input : orders.get(to).inputs) {
          files.add(input.file());
          List<Use> users = uses.get(input.file());
          last = Math.max(last, users.get(users.size() - 1).order);
        }
      }
      try (ScratchFile scratch = new ScratchFile(scratchFolder, reserveBytes)) {
        ListMultimap<Integer, EncodedBlock> blocks = ArrayListMultimap.create();
        for (SegmentFile file : files) {
          read(
              file, uses.get(file), orders, (order, rows) -> blocks.put(order, scratch.keep(rows)));
        }
        for (int order = from; order < to; order++) {
          for (List<EncodedBlock> alike : bySchema(blocks.get(order))) {
            output.write(orders.get(order), scratch, alike);
          }
        }
      }
    }
  }

  private void read(
      SegmentFile file, List<Use> uses, List<Order> orders, BiConsumer<Integer, Block> sink)
      throws IOException {
    try (SegmentReader segment = file.open(storage)) {
      SegmentBlocks reader = new SegmentBlocks(segment, metrics, file.bytes(), file.events());
      for (Use use : uses) {
        Order order = orders.get(use.order);
        use.intervals.forEach(
            interval ->
                reader.read(
                    interval,
                    block -> sink.accept(use.order, order.regrouping.apply(block, order.region))));
      }
    }
  }

  /**
   * Segments from before and after a change of spec stay apart, so that no column changes its type
   * or meaning.
   */
  private static List<List<EncodedBlock>> bySchema(List<EncodedBlock> blocks) {
    List<Group> groups = new ArrayList<>();
    for (EncodedBlock block : blocks) {
      Group group =
          groups.stream().filter(each -> each.admits(block.schema())).findFirst().orElse(null);
      if (group == null) {
        group = new Group(block.schema(), new HashMap<>(), new ArrayList<>());
        groups.add(group);
      }
      group.add(block);
    }
    return Lists.transform(groups, Group::blocks);
  }

  private record Group(Schema first, Map<String, Dimension> dimensions, List<EncodedBlock> blocks) {
    boolean admits(Schema schema) {
      return schema.rollup() == first.rollup()
          && schema.metrics().equals(first.metrics())
          && schema.timing().queryGranularity().equals(first.timing().queryGranularity())
          && schema.dimensions().stream()
              .allMatch(each -> dimensions.getOrDefault(each.name(), each).equals(each));
    }

    void add(EncodedBlock block) {
      block.schema().dimensions().forEach(each -> dimensions.put(each.name(), each));
      blocks.add(block);
    }
  }
}
