package io.millrace.druid.reader;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.millrace.columns.Interval;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes up a spec and its events. It keeps clear of the differences from Druid that the manual
 * lists.
 */
record SpecMaker(Random random) {
  private static final long START = Interval.millis("2024-03-30T20:00:00.000Z");

  ObjectNode spec() throws IOException {
    String timeFormat =
        any("iso", "auto", "millis", "posix", "micro", "nano", "dd/MM/yyyy HH:mm:ss");
    String kind = any("json", "json", "json", "tsv", "regex");
    boolean json = kind.equals("json");
    List<String> transforms =
        some(
            2,
            "{'type':'expression','name':'loud','expression':'upper(site)'}",
            "{'type':'expression','name':'n','expression':'cast(n, `LONG`) % 3'}",
            "{'type':'expression','name':'parts','expression':'string_to_array(site, `e`)'}",
            "{'type':'expression','name':'odd','expression':'if(x > 1, regexp_extract(site, `w(.)`, 1), null)'}",
            "{'type':'expression','name':'day','expression':'timestamp_extract(__time, `DOW`, `Asia/Tokyo`)'}");
    String text =
        """
        {'dataSchema':{'dataSource':'made','timestampSpec':{'column':'ts','format':'%s'},'dimensionsSpec':%s,'metricsSpec':%s,
           'transformSpec':{'transforms':%s,'filter':%s},
           'granularitySpec':{'segmentGranularity':%s,'queryGranularity':%s,'rollup':%b}},
         'ioConfig':{'inputSource':{'type':'inline'},'inputFormat':%s}}"""
            .formatted(
                timeFormat,
                dimensions(json),
                metrics(),
                transforms,
                random.nextBoolean() ? filter(2) : null,
                any("'month'", "'day'", "'year'", period("P1D")),
                any(
                    "'none'",
                    "'hour'",
                    "'day'",
                    "'week'",
                    "'fifteen_minute'",
                    period("PT6H"),
                    period("P1D")),
                random.nextInt(4) > 0,
                format(kind));
    ObjectNode spec = (ObjectNode) new ObjectMapper().readTree(Ingested.json(text));
    spec.withObject("/ioConfig/inputSource")
        .put(
            "data",
            Stream.generate(() -> json ? jsonEvent(timeFormat) : textEvent(timeFormat))
                .limit(5 + random.nextInt(40))
                .collect(Collectors.joining("\n")));
    return spec;
  }

  private String period(String period) {
    return "{'type':'period','period':'%s','timeZone':'%s'}"
        .formatted(period, any("Europe/Berlin", "Asia/Kolkata", "America/New_York"));
  }

  private String format(String kind) {
    String columns = "'listDelimiter':'|','columns':['ts','site','tags','n','x','lat','lon']";
    return switch (kind) {
      case "tsv" -> "{'type':'tsv'," + columns + "}";
      case "regex" ->
          "{'type':'regex','pattern':'" + "(.*)\\\\t".repeat(6) + "(.*)'," + columns + "}";
      default ->
          "{'type':'json','flattenSpec':{'useFieldDiscovery':%b,'fields':%s}}"
              .formatted(
                  random.nextInt(4) > 0,
                  some(
                      4,
                      "{'type':'path','name':'deep','expr':'$.gate.pos.y'}",
                      "{'type':'jq','name':'gateName','expr':'.gate.name'}",
                      "{'type':'root','name':'alias','expr':'site'}",
                      "{'type':'tree','name':'twin','nodes':['gate','name']}",
                      "{'type':'path','name':'kinds','expr':'$.probes[*].k'}",
                      "{'type':'jq','name':'size','expr':'.probes | length'}",
                      "{'type':'path','name':'first','expr':'$.probes[0].v'}"));
    };
  }

  private String dimensions(boolean json) {
    List<String> listed = new ArrayList<>();
    for (String name :
        some(
            4,
            "site",
            "tags",
            "n",
            "x",
            "loud",
            "parts",
            "odd",
            "day",
            "deep",
            "gateName",
            "alias",
            "kinds",
            "size",
            "first",
            "flag",
            "mixed")) {
      listed.add("{'name':'%s',%s}".formatted(name, dimensionType(name)));
    }
    if (json) {
      listed.addAll(some(1, "{'type':'json','name':'gate'}", "{'type':'auto','name':'probes'}"));
    }
    return "{'dimensions':%s,'dimensionExclusions':%s,'spatialDimensions':%s,'includeAllDimensions':%b,'useSchemaDiscovery':%b}"
        .formatted(
            listed,
            some(2, "'lat'", "'lon'", "'twin'"),
            random.nextInt(6) == 0 ? "[{'dimName':'place','dims':['lat','lon']}]" : "[]",
            random.nextInt(6) == 0,
            random.nextInt(5) == 0);
  }

  private String dimensionType(String name) {
    String type =
        any(
            "'type':'string'",
            "'type':'string','multiValueHandling':'SORTED_SET'",
            "'type':'string','multiValueHandling':'ARRAY','createBitmapIndex':false",
            "'type':'long'",
            "'type':'double'",
            "'type':'float'",
            "'type':'auto'",
            "'type':'auto','castToType':'%s'".formatted(any("STRING", "DOUBLE", "ARRAY<STRING>")));
    // Druid makes null of a list with digits, and of a long's text with a fraction.
    boolean differs =
        name.equals("x")
            ? type.contains("long")
            : name.matches("kinds|mixed") && type.matches("(?i).*(long|double|float).*");
    return differs ? dimensionType(name) : type;
  }

  private List<String> metrics() {
    return IntStream.range(0, random.nextInt(4))
        .mapToObj(n -> "{'name':'m%d',%s}".formatted(n, metric()))
        .map(
            metric ->
                random.nextInt(3) > 0 || metric.matches(".*(First|Last|hyperUnique).*")
                    ? metric
                    : "{'type':'filtered','filter':%s,'aggregator':%s}"
                        .formatted(filter(0), metric))
        .toList();
  }

  private String metric() {
    String number = any("long", "double", "float");
    return any(
        "'type':'count'",
        "'type':'%s%s','fieldName':'%s'"
            .formatted(number, any("Sum", "Min", "Max"), any("n", "x", "deep", "site")),
        "'type':'%s%s','expression':'%s'"
            .formatted(number, any("Sum", "Max"), any("n * 1.5", "strlen(site)", "nvl(n, 0) + 1")),
        "'type':'%s%s','fieldName':'%s'".formatted(number, any("First", "Last"), any("n", "lat")),
        "'type':'string%s','fieldName':'site','maxStringBytes':%d"
            .formatted(any("First", "Last"), 3 + random.nextInt(4)),
        "'type':'hyperUnique','fieldName':'%s'".formatted(any("site", "lat", "n", "x")),
        "'type':'expression','fields':['n'],'initialValue':'0','fold':'__acc + cast(n, `LONG`)','shouldAggregateNullInputs':false");
  }

  private String filter(int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return any(
              "{'type':'not','field':%s}",
              "{'type':'and','fields':[%s,%s]}", "{'type':'or','fields':[%s,%s]}")
          .formatted(filter(depth - 1), filter(depth - 1));
    }
    return any(
        "{'type':'selector','dimension':'site','value':'weir'}",
        "{'type':'in','dimension':'tags','values':['a','c']}",
        "{'type':'null','column':'x'}",
        "{'type':'bound','dimension':'n','lower':'1','ordering':'numeric'}",
        "{'type':'like','dimension':'site','pattern':'w%%'}",
        "{'type':'regex','dimension':'site','pattern':'e.r'}",
        "{'type':'expression','expression':'n > 0 && x < 2'}",
        "{'type':'range','column':'x','matchValueType':'DOUBLE','upper':1.5}",
        "{'type':'equals','column':'n','matchValueType':'LONG','matchValue':2}",
        "{'type':'interval','dimension':'__time','intervals':['2024-03-31/2024-04-01']}");
  }

  private String jsonEvent(String timeFormat) {
    List<String> members =
        Lists.newArrayList(
            "'site':" + any("'weir'", "'wheel'", "'w😀ir'", "''", "null"),
            "'tags':" + any("['b','a']", "['a','b']", "['c','c',null]", "['a']", "'a'", "null"),
            "'n':" + any("0", "1", "2", "-3", "'2'", "null"),
            "'x':" + any("0.25", "1.5", "-2.75", "'0.5'", "null"),
            "'flag':" + any("true", "false"),
            "'mixed':" + any("1", "2.5", "'x'", "[1,2]", "[0.5]"),
            "'lat':" + any("51.5", "'10'"),
            "'lon':" + any("-0.25", "20"),
            "'gate':"
                + any(
                    "{'name':'north','pos':{'y':2}}",
                    "{'name':'south'}",
                    "{'pos':{'y':1.5,'z':[1,2]}}",
                    "{}"),
            "'probes':" + any("[{'k':'ph','v':7},{'k':'o2','v':9}]", "[{'k':'o2'}]"));
    members.removeIf(member -> random.nextInt(6) == 0);
    String time = time(timeFormat);
    members.add("'ts':" + (time.matches("\\d+") && random.nextBoolean() ? time : "'" + time + "'"));
    Collections.shuffle(members, random);
    return Ingested.json("{" + String.join(",", members) + "}");
  }

  private String textEvent(String timeFormat) {
    return String.join(
        "\t",
        time(timeFormat),
        any("weir", "wheel", "w😀ir", "a b"),
        any("b|a", "a|b", "c|c", "a"),
        any("0", "1", "2", "-3"),
        any("0.25", "1.5", "-2.75"),
        any("51.5", "10"),
        any("-0.25", "20", "east"));
  }

  private String time(String format) {
    if (random.nextInt(25) == 0) {
      return "yesterday";
    }
    long millis = START + random.nextInt(12) * Duration.ofMinutes(170).toMillis();
    return switch (format) {
      case "iso", "auto" ->
          Instant.ofEpochMilli(millis).atOffset(ZoneOffset.ofHours(random.nextInt(2))).toString();
      case "millis" -> String.valueOf(millis);
      case "posix" -> String.valueOf(millis / 1_000);
      case "micro" -> millis + "000";
      case "nano" -> millis + "000000";
      default ->
          DateTimeFormatter.ofPattern(format)
              .format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
    };
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private List<String> some(int most, String... choices) {
    List<String> shuffled = Lists.newArrayList(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, random.nextInt(most + 1));
  }
}
