package io.millrace.cli;

import io.millrace.control.CatalogApi;
import io.millrace.control.DeletionApi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that show and change what a datasource serves. */
final class SegmentCommands {
  private SegmentCommands() {}

  /** A command about one datasource. */
  abstract static class OfOne extends ApiCommand {
    @Parameters(
        index = "0",
        paramLabel = "DATASOURCE",
        description = "The name in the spec's dataSource.")
    String datasource = "";

    String path(String end) {
      return ApiClient.path("/millrace/v1/datasources/%s/", datasource) + end;
    }
  }

  @Command(name = "datasources", description = "Lists the datasources, with their sizes.")
  static final class Datasources extends ApiCommand {
    @Option(
        names = "--loadstatus",
        description = "Show the percentage of each that Druid has loaded.")
    private boolean loaded;

    @Override
    void run(ApiClient api) throws IOException {
      show(api, "GET", COORDINATOR + (loaded ? "/loadstatus" : "/datasources?simple"), "");
    }
  }

  @Command(name = "segments", description = "Lists a datasource's visible segments.")
  static final class Segments extends OfOne {
    @Override
    void run(ApiClient api) throws IOException {
      show(
          api,
          "GET",
          ApiClient.path(COORDINATOR + "/metadata/datasources/%s/segments?full", datasource),
          "");
    }
  }

  @Command(
      name = "drop",
      description = "Hides the rows of an interval. A rollback shows them again.")
  static final class Drop extends OfOne {
    @Parameters(
        index = "1",
        paramLabel = "INTERVAL",
        description = "Such as 2025-01-01/2025-02-01.")
    private String interval = "";

    @Override
    void run(ApiClient api) {
      Messages.say(perform(api, path(ApiClient.path("drop?interval=%s", interval)), "").effect());
    }
  }

  @Command(
      name = "rollback",
      description =
          "Undoes a replacing job, a replay, a drop or a compaction task. What was appended since stays.")
  static final class Rollback extends OfOne {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "CHANGE",
        description = "Its number in `millrace catalog show`. Default: the latest.")
    private @Nullable Long change;

    @Override
    void run(ApiClient api) {
      Messages.say(
          perform(api, path(change == null ? "rollback" : "rollback?change=" + change), "")
              .effect());
    }
  }

  @Command(name = "retention", description = "Shows a datasource's retention rules, or sets them.")
  static final class Retention extends OfOne {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "RULES",
        description = "A file with a list of Druid's rules.")
    private @Nullable Path rules;

    @Override
    void run(ApiClient api) throws IOException {
      String path = ApiClient.path(COORDINATOR + "/rules/%s", datasource);
      if (rules == null) {
        show(api, "GET", path, "");
      } else {
        long dropped =
            api.post(path, SpecFile.text(rules), DeletionApi.Changed.class).numChangedSegments();
        Messages.say(
            "the rules are in force, and have dropped "
                + Summary.count(dropped, "segment", "segments"));
      }
    }
  }

  @Command(
      name = "adopt",
      description =
          "Takes over a datasource from the attached Druid, with its segments and its supervisor's offsets.")
  static final class Adopt extends OfOne {
    @Override
    void run(ApiClient api) {
      perform(api, path("adopt"), "");
      CatalogApi.Overview adopted = api.get(path("catalog"), CatalogApi.Overview.class);
      Messages.say(
          "adopted "
              + Summary.count(adopted.segments(), "segment", "segments")
              + " of "
              + datasource);
      adopted
          .positions()
          .forEach(
              each ->
                  Messages.say(
                      "submit the supervisor spec, and "
                          + each.topic()
                          + " is read from "
                          + each.offsets()));
    }
  }

  @Command(
      name = "catalog",
      description = "Shows a catalog, or takes up all that deep storage has.",
      subcommands = {Show.class, Rebuild.class})
  static final class Catalog {}

  @Command(
      name = "show",
      description =
          "Shows a datasource's size, rules, offsets, open segments, and the changes that can be rolled back.")
  static final class Show extends OfOne {
    @Override
    void run(ApiClient api) throws IOException {
      show(api, "GET", path("catalog"), "");
    }
  }

  @Command(
      name = "rebuild",
      description =
          "Restores every datasource and stream from deep storage alone, after the fleet's topics were lost.")
  static final class Rebuild implements Callable<Integer> {
    @Mixin private Target target = new Target();

    @Override
    public Integer call() throws IOException, InterruptedException {
      return target
          .creating()
          .call(
              api -> {
                CatalogApi.Rebuilt[] found =
                    api.post("/millrace/v1/catalog/rebuild", "", CatalogApi.Rebuilt[].class);
                if (found.length == 0) {
                  throw new CommandException("deep storage has no catalog");
                }
                for (CatalogApi.Rebuilt each : found) {
                  ApiCommand.finish(api, each.task());
                  Messages.say(
                      "%s has %s; %s"
                          .formatted(
                              each.datasource(),
                              Summary.count(each.segments(), "segment", "segments"),
                              each.stream()));
                }
              });
    }
  }
}
