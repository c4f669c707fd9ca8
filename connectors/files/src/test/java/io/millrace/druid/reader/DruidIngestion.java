package io.millrace.druid.reader;

import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.millrace.druid.expression.DruidLibrary;
import io.millrace.source.Stored;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.druid.data.input.ColumnsFilter;
import org.apache.druid.data.input.InputFormat;
import org.apache.druid.data.input.InputRow;
import org.apache.druid.data.input.InputRowSchema;
import org.apache.druid.data.input.InputSource;
import org.apache.druid.data.input.InputSourceReader;
import org.apache.druid.data.input.impl.DimensionsSpec;
import org.apache.druid.data.input.impl.TimestampSpec;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.druid.java.util.common.parsers.CloseableIterator;
import org.apache.druid.java.util.common.parsers.ParseException;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.segment.DefaultColumnFormatConfig;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.IndexMergerV9;
import org.apache.druid.segment.IndexSpec;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.incremental.IncrementalIndex;
import org.apache.druid.segment.incremental.IncrementalIndexSchema;
import org.apache.druid.segment.incremental.OnheapIncrementalIndex;
import org.apache.druid.segment.transform.TransformSpec;
import org.apache.druid.segment.writeout.OnHeapMemorySegmentWriteOutMediumFactory;
import org.apache.druid.utils.CompressionUtils;
import org.joda.time.Interval;

/** A spec run by {@code druid-processing}'s own reader, transforms, index and segment writer. */
final class DruidIngestion {
  private static final ObjectMapper MAPPER =
      DruidLibrary.mapper()
          .copy()
          .setInjectableValues(
              new InjectableValues.Std()
                  .addValue(ExprMacroTable.class, DruidLibrary.macros())
                  .addValue(ObjectMapper.class, DruidLibrary.mapper())
                  .addValue(
                      DefaultColumnFormatConfig.class,
                      new DefaultColumnFormatConfig(null, null, null, null)));

  final List<Map<String, Object>> rows = new ArrayList<>();
  final List<Path> segments = new ArrayList<>();
  int rejected;
  int filtered;

  private final TimestampSpec time;
  private final DimensionsSpec dimensions;
  private final AggregatorFactory[] metrics;
  private final JsonNode granularity;
  private final Map<Interval, IncrementalIndex> indexes = new HashMap<>();

  DruidIngestion(JsonNode spec, Path scratch) throws IOException {
    JsonNode schema = spec.path("dataSchema");
    time = MAPPER.treeToValue(schema.get("timestampSpec"), TimestampSpec.class);
    metrics = MAPPER.treeToValue(schema.get("metricsSpec"), AggregatorFactory[].class);
    granularity = schema.get("granularitySpec");
    DimensionsSpec listed = MAPPER.treeToValue(schema.get("dimensionsSpec"), DimensionsSpec.class);
    // A Druid server adds these exclusions when it reads a dataSchema.
    Set<String> used = Sets.newHashSet(time.getTimestampColumn(), "__time");
    Stream.of(metrics)
        .forEach(
            metric ->
                used.addAll(
                    Lists.asList(
                        metric.getName(), metric.requiredFields().toArray(String[]::new))));
    dimensions =
        listed.withDimensionExclusions(
            Sets.difference(used, Set.copyOf(listed.getDimensionNames())));

    InputSourceReader reader =
        MAPPER
            .treeToValue(spec.at("/ioConfig/inputSource"), InputSource.class)
            .reader(
                new InputRowSchema(time, dimensions, ColumnsFilter.all()),
                MAPPER.treeToValue(spec.at("/ioConfig/inputFormat"), InputFormat.class),
                scratch.toFile());
    try (CloseableIterator<InputRow> events =
        MAPPER
            .treeToValue(schema.get("transformSpec"), TransformSpec.class)
            .decorate(reader)
            .read()) {
      for (boolean more = true; more; ) {
        try {
          more = events.hasNext() && add(events.next());
        } catch (ParseException e) {
          rejected++;
        }
      }
    }
    for (Map.Entry<Interval, IncrementalIndex> index : indexes.entrySet()) {
      persist(
          index.getKey(), index.getValue(), Files.createTempDirectory(scratch, "segment").toFile());
    }
  }

  private boolean add(InputRow row) throws IOException {
    if (row == null) {
      filtered++;
      return true;
    }
    Granularity query = MAPPER.treeToValue(granularity.get("queryGranularity"), Granularity.class);
    Interval chunk =
        MAPPER
            .treeToValue(granularity.get("segmentGranularity"), Granularity.class)
            .bucket(row.getTimestamp());
    indexes
        .computeIfAbsent(
            chunk,
            same ->
                new OnheapIncrementalIndex.Builder()
                    .setIndexSchema(
                        IncrementalIndexSchema.builder()
                            .withMinTimestamp(chunk.getStartMillis())
                            .withTimestampSpec(time)
                            .withQueryGranularity(query)
                            .withDimensionsSpec(dimensions)
                            .withMetrics(metrics)
                            .withRollup(granularity.get("rollup").asBoolean())
                            .build())
                    .setMaxRowCount(Integer.MAX_VALUE)
                    .build())
        .add(row);
    return true;
  }

  private void persist(Interval chunk, IncrementalIndex index, File folder) throws IOException {
    try (index) {
      new IndexMergerV9(
              MAPPER,
              new IndexIO(MAPPER, ColumnConfig.DEFAULT),
              OnHeapMemorySegmentWriteOutMediumFactory.instance(),
              true)
          .persist(index, chunk, folder, IndexSpec.getDefault(), null);
    }
    segments.add(folder.toPath());
    ByteArrayOutputStream zip = new ByteArrayOutputStream();
    CompressionUtils.zip(folder, zip);
    rows.addAll(Stored.read(zip.toByteArray()));
  }
}
