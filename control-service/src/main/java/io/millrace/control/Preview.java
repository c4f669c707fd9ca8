package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Json;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.format.TextChunks;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.preview.PreviewRows;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.TimedRows;
import io.millrace.source.ConnectorContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.util.List;

/**
 * What a spec makes of some events.
 *
 * @param ledger has the count of all the rows, after roll-up
 * @param rows the first of them
 */
public record Preview(Ledger ledger, List<JsonNode> rows, List<String> warnings) {
  private static final int ROWS_SHOWN = 100;

  static Preview of(CompiledSpec spec, ConnectorContext context, Clock clock, byte[] events)
      throws IOException {
    Pipeline pipeline = spec.pipeline();
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    PipelineState state = PipelineState.empty(PipelineId.stream(pipeline.datasource()));
    try (TimedRows printer = new TimedRows(OutputFormat.JSONL.open(lines));
        Ingester ingester = new Ingester(pipeline, context::compile, clock);
        TextChunks chunks =
            new TextChunks(pipeline, new ByteArrayInputStream(events), Chunk.Place.START)) {
      PreviewRows rows = new PreviewRows(printer, ROWS_SHOWN);
      for (Chunk chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
        Outcome outcome = ingester.ingest("line", 0, chunk, rows);
        state = state.plus(Counts.of(outcome), outcome.findings());
      }
      rows.finish();
      state = state.plus(Counts.stored(rows.events(), rows.count()), Findings.NONE);
    }
    return new Preview(
        Ledger.of(List.of(state)),
        lines
            .toString(UTF_8)
            .lines()
            .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class))
            .toList(),
        spec.warnings());
  }
}
