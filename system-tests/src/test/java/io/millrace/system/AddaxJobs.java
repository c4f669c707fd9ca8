package io.millrace.system;

import io.millrace.format.Chunk;
import io.millrace.format.Row;
import io.millrace.format.Split;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.RowMaker;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.Splits;
import io.millrace.spec.CompiledSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Writes Addax jobs. Their parts are JSON with single quotes, and a backquote is a single quote.
 */
final class AddaxJobs {
  static final String PRINT = plugin("streamwriter", "'print':true");

  private AddaxJobs() {}

  static String plugin(String name, String parameters) {
    return "{'name':'%s','parameter':{%s}}".formatted(name, parameters);
  }

  static String job(String setting, String reader, String writer, String... transformers) {
    return Ingested.json(
            "{'job':{'setting':{%s},'content':[{'reader':%s,'writer':%s,'transformer':[%s]}]}}"
                .formatted(setting, reader, writer, String.join(",", transformers)))
        .replace('`', '\'');
  }

  static Ran run(Path folder, String job, String... options) throws IOException {
    Path file = Files.writeString(folder.resolve("job.json"), job);
    return Ran.millrace(
        folder, Stream.concat(Stream.of("run", file), Stream.of(options)).toArray());
  }

  /** The first value of each row. Something can happen once the first chunk has been read. */
  static List<Long> scan(Path folder, String job, Callable<?> meanwhile) throws Exception {
    Pipeline pipeline = CompiledSpec.read(job, folder).pipeline();
    List<Long> ids = new ArrayList<>();
    try (Splits splits = new Splits(pipeline, ConnectorContext.LOCAL);
        RowMaker rows = new RowMaker(pipeline, script -> null)) {
      for (Split split : splits.list(SplitList.Purpose.JOB).splits()) {
        try (SplitReader reader = splits.open(split, Chunk.Place.START)) {
          for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
            if (ids.isEmpty()) {
              meanwhile.call();
            }
            rows.load(
                split.name(),
                0,
                chunk,
                batch -> {
                  batch.forEach(
                      row -> ids.add(Long.valueOf(((Row.Line) row).text().split("\\s")[0])));
                  return Map.of();
                });
          }
        }
      }
    }
    return ids;
  }

  /** Writes lines of tab-separated values to a table of Kudu. */
  static Ran load(Path folder, String table, List<String> lines, String mode) throws IOException {
    Files.write(folder.resolve("rows.tsv"), lines);
    return run(
        folder,
        job(
            "'errorLimit':{'record':0}",
            plugin(
                "txtfilereader",
                "'path':'rows.tsv','column':['*'],'fieldDelimiter':'\\t','nullFormat':'NULL'"),
            plugin("kuduwriter", table + ",'column':['*'],'writeMode':'" + mode + "'")));
  }

  static String connection(Database database, String rest) {
    return "'username':'%s','connection':[{'jdbcUrl':'%s',%s}]"
        .formatted(database.user(), database.url(), rest);
  }
}
