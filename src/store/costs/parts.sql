-- name: part_of_document
SELECT body -> :path AS part FROM document_log WHERE document_id = :document_id;
