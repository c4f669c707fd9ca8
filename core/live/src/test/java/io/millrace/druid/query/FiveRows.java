package io.millrace.druid.query;

import static io.millrace.druid.query.LiveTable.FIRST;
import static io.millrace.druid.query.LiveTable.SECOND;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A table that is small enough to work out answers by hand. */
final class FiveRows {
  static final String COUNT =
      "'queryType':'timeseries','aggregations':[{'type':'count','name':'rows'}]";

  private FiveRows() {}

  static LiveTable in(Path folder) {
    return new LiveTable(
            folder,
            """
                'dimensionsSpec':{'dimensions':['page',{'type':'long','name':'size'}]},
                'metricsSpec':[{'type':'HLLSketchBuild','name':'hll','fieldName':'page'},
                  {'type':'thetaSketch','name':'theta','fieldName':'page'},
                  {'type':'approxHistogram','name':'histogram','fieldName':'size'}]""")
        .add(FIRST, List.of(event("00:10", "a", 2), event("00:05", "b", 4)))
        .add(FIRST, List.of(event("00:20", "a", 4), event("00:21", "c", null)))
        .add(SECOND, List.of(event("01:30", "a", 10)));
  }

  private static String event(String time, String page, Integer size) {
    return "{'ts':'2025-01-01T%s:00Z','page':'%s','size':%s}".formatted(time, page, size);
  }

  /** Joins each row to a thousand others, so many times over. */
  static String crossJoins(int depth) {
    return depth == 0
        ? "'test'"
        : """
        {'type':'join','left':%s,'rightPrefix':'j%d.','joinType':'INNER','condition':'1',
         'right':{'type':'inline','columnNames':['n'],'columnTypes':['LONG'],'rows':%s}}"""
            .formatted(
                crossJoins(depth - 1), depth, IntStream.range(0, 1000).mapToObj(List::of).toList());
  }
}
