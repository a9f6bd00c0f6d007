"""What an agent says it did, compared with the calls that it made. Importing these modules loads the stemmer."""
