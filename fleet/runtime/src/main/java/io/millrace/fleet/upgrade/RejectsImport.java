package io.millrace.fleet.upgrade;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.RangeSet;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Change;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Load;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Served;
import io.millrace.columns.Interval;
import io.millrace.files.LocalSource;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.rejects.JobInput;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectWriter;
import io.millrace.pipeline.Source;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;

/** Writes one datasource's old rejects to files, and says how its catalog is to list them. */
final class RejectsImport {
  private final String datasource;
  private final OldHistory history;
  private final DeepStorage storage;
  private final ListMultimap<OldHistory.Fate, Reject> waiting = LinkedListMultimap.create();
  private final Map<OldHistory.Fate, Long> newest = new HashMap<>();
  private final ListMultimap<OldHistory.Fate, RejectFile> written = LinkedListMultimap.create();
  private final Set<Long> changes;
  private final Set<String> loaded;

  /** {@code jobs} are oldest first. Nothing of the catalog is kept. */
  RejectsImport(
      Catalog catalog,
      OldHistory.Clues clues,
      List<StoredSpec> jobs,
      Function<PipelineId, Job> progress,
      Map<PipelineId, List<Interval>> coverages,
      Specs specs,
      DeepStorage storage) {
    this.storage = storage;
    datasource = catalog.datasource();
    loaded =
        catalog.rejects().loads().stream()
            .filter(load -> !load.inputs().isEmpty())
            .map(Load::job)
            .collect(Collectors.toSet());
    ListMultimap<String, Interval> visible = ArrayListMultimap.create();
    Map<String, Long> numbers = new HashMap<>();
    catalog.served().stream()
        .map(Served::file)
        .filter(file -> file.job() != null)
        .forEach(file -> visible.put(file.job(), file.interval()));
    for (Change change : catalog.changes()) {
      if (change.kind().isLoad() && change.job() != null) {
        numbers.put(change.job(), change.number());
        change.parts().forEach(part -> visible.put(change.job(), part.region()));
      }
    }
    changes = Set.copyOf(numbers.values());
    List<OldHistory.OldJob> old = new ArrayList<>();
    for (StoredSpec spec : jobs) {
      String name = requireNonNull(spec.id().job());
      // The catalog knows what this release's jobs did.
      if (!loaded.contains(name)) {
        Job job = progress.apply(spec.id());
        RangeSet<Long> intervals = Interval.union(visible.get(name));
        intervals.addAll(Interval.union(coverages.getOrDefault(spec.id(), List.of())));
        boolean hasRejects =
            clues.jobs().contains(name) || catalog.rejects().load(name).isPresent();
        Source source = specs.compiles(spec) ? specs.source(spec) : new Source.Rejects();
        Load load = load(spec, source, job, Interval.listOf(intervals), clues.inputs(), hasRejects);
        old.add(new OldHistory.OldJob(spec, job, JobInput.source(spec), load, numbers.get(name)));
      }
    }
    history = new OldHistory(clues, old, catalog.positions());
  }

  /** Returns how many bytes it keeps in memory for this. */
  long add(OldTopics.OldReject old) {
    Optional<OldHistory.Kept> kept = history.fate(old);
    kept.ifPresent(
        each -> {
          waiting.put(each.fate(), each.reject());
          newest.put(each.fate(), old.time());
        });
    return kept.isEmpty() ? 0 : old.reject().bytes().length + 1_000L;
  }

  void flush() throws IOException {
    for (OldHistory.Fate fate : waiting.keySet()) {
      RejectWriter.Content rejects = target -> IOConsumer.forEach(waiting.get(fate), target);
      written.put(
          fate,
          RejectWriter.upload(
              storage, datasource, fate.shared(), requireNonNull(newest.get(fate)), rejects));
    }
    waiting.clear();
  }

  /** It names every change that it goes by, so that it is refused if one is undone meanwhile. */
  CatalogUpdate finish() throws IOException {
    flush();
    return new CatalogUpdate.ImportRejects(
        files(fate -> fate.hiddenBy() == null),
        history.loads(),
        Maps.toMap(
            changes,
            number ->
                new Change.RejectSwap(
                    files(fate -> number.equals(fate.hiddenBy())),
                    Lists.transform(
                        files(fate -> number.equals(fate.wroteBy())), RejectFile::path))));
  }

  private List<RejectFile> files(Predicate<OldHistory.Fate> wanted) {
    return written.entries().stream()
        .filter(each -> wanted.test(each.getKey()))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Of the files that a job read, only those in which some job met a reject are known. */
  private Load load(
      StoredSpec spec,
      Source source,
      Job job,
      List<Interval> intervals,
      Set<String> files,
      boolean hasRejects) {
    List<String> read =
        files.stream()
            .filter(
                file ->
                    source.parts().stream()
                        .anyMatch(
                            part -> part instanceof LocalSource local && local.includes(file)))
            .toList();
    Load.Plan plan = JobInput.plan(spec, source, read);
    String name = requireNonNull(spec.id().job());
    String kept = hasRejects ? plan.spec() : null;
    if (plan.inputs().isEmpty()) {
      return new Load(name, spec.time(), Load.Kind.APPEND, Inputs.NONE, List.of(), kept);
    }
    boolean readsItsOwn =
        source.parts().stream().anyMatch(part -> datasource.equals(part.datasource()));
    Load.Kind kind =
        job.append() ? Load.Kind.APPEND : readsItsOwn ? Load.Kind.COMBINE : Load.Kind.REPLACE;
    return new Load(
        name,
        spec.time(),
        kind,
        Load.inputsOf(plan.inputs(), List.of(plan.source())),
        intervals,
        kept);
  }
}
