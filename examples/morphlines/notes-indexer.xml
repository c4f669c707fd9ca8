<?xml version="1.0"?>
<indexer table="notes" mapper="com.ngdata.hbaseindexer.morphline.MorphlineResultToSolrMapper">
  <param name="morphlineFile" value="examples/morphlines/notes-indexer.conf"/>
</indexer>
