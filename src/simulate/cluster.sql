-- name: document_text
SELECT body FROM document_log WHERE document_id = :document_id;
